// The three kinds of ground that the page can show.

import { shadeGlobe, shadeTileset } from "./relief.js";

/**
 * What the program says in site.json. Extents are west, south, east and north in degrees.
 * @typedef {object} Site
 * @property {string} title
 * @property {"none" | "terrain" | "tileset" | "terrain-rgb"} ground
 * @property {boolean} polygons
 * @property {number[] | null} extent
 * @property {number[] | null} heights
 * @property {number[] | null} anchor for a terrain with no CRS, the point to put on the equator
 * @property {{kind: "xyz" | "wms", url: string} | null} imagery
 * @property {string} attribution
 *
 * @typedef {object} Ground
 * @property {(look: import("./relief.js").Look) => void} setLook
 * @property {(pixel: import("cesium").Cartesian2) => Promise<string>} describe the place at a pixel
 * @property {import("cesium").BoundingSphere} [sphere]
 * @property {import("cesium").Cesium3DTileset} [tileset]
 */

/** @param {string} url */
export async function fetchJson(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: ${response.status} ${response.statusText}`);
  return response.json();
}

/** @param {import("cesium").Cartographic} place */
function describePlace({ longitude, latitude, height }) {
  const degrees = (/** @type {number} */ angle) => Cesium.Math.toDegrees(angle).toFixed(6);
  return `${degrees(longitude)}, ${degrees(latitude)}   ${height.toFixed(2)} m`;
}

/** A terrain of height grids, sampled from Terrain-RGB tiles. @param {string} folder */
async function rgbTerrain(folder) {
  const { encoding, tileSize, maxzoom, bounds } = await fetchJson(`${folder}tiles.json`);
  const tilingScheme = new Cesium.WebMercatorTilingScheme();
  const covered = Cesium.Rectangle.fromDegrees(bounds[0], bounds[1], bounds[2], bounds[3]);
  const size = 129;
  /** @type {Map<string, Promise<Uint8ClampedArray>>} */
  const images = new Map();

  /** @param {string} name */
  async function loadPixels(name) {
    const image = await createImageBitmap(await (await fetch(`${folder}${name}.png`)).blob());
    const canvas = new OffscreenCanvas(tileSize, tileSize).getContext("2d");
    if (!canvas) throw new Error("this browser cannot read images");
    canvas.drawImage(image, 0, 0);
    return canvas.getImageData(0, 0, tileSize, tileSize).data;
  }

  /** @param {number} x @param {number} y @param {number} level */
  async function callback(x, y, level) {
    const heights = new Float32Array(size * size);
    const up = Math.min(Math.max(Math.log2(tileSize / (size - 1)), level - maxzoom), level);
    const area = tilingScheme.tileXYToRectangle(x >> up, y >> up, level - up);
    if (!Cesium.Rectangle.simpleIntersection(area, covered)) return heights;
    const name = `${level - up}/${x >> up}/${y >> up}`;
    if (images.size > 100) images.clear();
    const image = images.get(name) ?? loadPixels(name);
    images.set(name, image);
    const pixels = await image;

    const at = (/** @type {number} */ column, /** @type {number} */ row) => {
      const i = 4 * (row * tileSize + column);
      const code = (pixels[i] << 16) | (pixels[i + 1] << 8) | pixels[i + 2];
      return encoding === "terrarium" ? code / 256 - 32768 : code / 10 - 10000;
    };
    /** The pixel before a sample, and how far on the sample is. Tile edges extrapolate. */
    const locate = (/** @type {number} */ tile, /** @type {number} */ sample) => {
      const place = (((tile % 2 ** up) + sample / (size - 1)) / 2 ** up) * tileSize - 0.5;
      const pixel = Cesium.Math.clamp(Math.floor(place), 0, tileSize - 2);
      return [pixel, place - pixel];
    };
    const { lerp } = Cesium.Math;
    return heights.map((_, i) => {
      const [column, across] = locate(x, i % size);
      const [row, down] = locate(y, Math.floor(i / size));
      const above = lerp(at(column, row), at(column + 1, row), across);
      return lerp(above, lerp(at(column, row + 1), at(column + 1, row + 1), across), down);
    });
  }
  return new Cesium.CustomHeightmapTerrainProvider({ width: size, height: size, tilingScheme, callback });
}

/** @param {Site} site */
async function terrainOf(site) {
  if (site.ground === "terrain-rgb") return rgbTerrain("terrain-rgb/");
  if (site.ground !== "terrain") return new Cesium.EllipsoidTerrainProvider();
  // CesiumJS takes a missing layer.json for an older format, and would only fail later.
  await fetchJson("layer.json");
  const folder = new URL(".", location.href).href;
  return Cesium.CesiumTerrainProvider.fromUrl(folder, { requestVertexNormals: true, requestWaterMask: true });
}

/** @param {import("cesium").Scene} scene @param {Site} site @returns {Promise<Ground>} */
async function addGlobe(scene, site) {
  const terrain = await terrainOf(site);
  scene.terrainProvider = terrain;
  scene.globe.depthTestAgainstTerrain = true;
  return {
    setLook: shadeGlobe(scene.globe, site.heights ?? [0, 3000], site.imagery !== null),
    async describe(pixel) {
      const ray = scene.camera.getPickRay(pixel);
      const point = ray && scene.globe.pick(ray, scene);
      if (!point) return "";
      const place = Cesium.Cartographic.fromCartesian(point);
      // The finest tile's height, whichever level is being drawn.
      if (terrain.availability) await Cesium.sampleTerrainMostDetailed(terrain, [place], true);
      return describePlace(place);
    },
  };
}

/** @param {import("cesium").Scene} scene @param {Site} site @returns {Promise<Ground>} */
async function addTileset(scene, site) {
  const { Cartesian3, Matrix4 } = Cesium;
  const tileset = await Cesium.Cesium3DTileset.fromUrl("tileset.json", { enableDebugWireframe: true, enableCollision: true });
  scene.primitives.add(tileset);
  const placed = !Matrix4.equals(tileset.root.transform, Matrix4.IDENTITY);
  if (!placed) {
    // CesiumJS's camera needs the earth below it, so the terrain is put on the equator.
    const anchor = site.anchor ? Cartesian3.fromArray(site.anchor) : tileset.boundingSphere.center;
    const shift = Cartesian3.negate(anchor, new Cartesian3());
    const frame = Cesium.Transforms.eastNorthUpToFixedFrame(Cartesian3.fromDegrees(0, 0));
    tileset.modelMatrix = Matrix4.multiplyByTranslation(frame, shift, frame);
  }
  scene.backgroundColor = Cesium.Color.fromCssColorString("#39434e");
  scene.globe.show = placed && site.imagery !== null;
  return {
    tileset,
    sphere: tileset.boundingSphere,
    setLook: shadeTileset(scene, tileset),
    async describe(pixel) {
      const point = scene.pickPosition(pixel);
      if (!point) return "";
      if (placed) return describePlace(Cesium.Cartographic.fromCartesian(point));
      const back = Matrix4.inverseTransformation(tileset.modelMatrix, new Matrix4());
      const { x, y, z } = Matrix4.multiplyByPoint(back, point, point);
      return `${x.toFixed(2)}, ${y.toFixed(2)}   ${z.toFixed(2)} m`;
    },
  };
}

/** @param {import("cesium").Scene} scene @param {Site} site */
export const addGround = (scene, site) => (site.ground === "tileset" ? addTileset : addGlobe)(scene, site);
