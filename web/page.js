// The preview page. Every address in it is relative, so that it works from any folder of any server.

import { addGround, fetchJson } from "./ground.js";
import { showPolygons } from "./polygons.js";

/** @typedef {import("./ground.js").Site} Site */
/** @typedef {import("./ground.js").Ground} Ground */

/** @param {string} id */
const element = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @param {unknown} error */
function showError(error) {
  element("message").textContent = error instanceof Error ? error.message : String(error);
  element("message").hidden = false;
}

function createWidget() {
  Cesium.Ion.defaultAccessToken = "";
  // CesiumJS's default credit is for its maker's hosted service, which this page never uses.
  Cesium.CreditDisplay.cesiumCredit = new Cesium.Credit("CesiumJS", true);
  const widget = new Cesium.CesiumWidget("scene", {
    baseLayer: false,
    skyBox: false,
    skyAtmosphere: false,
    scene3DOnly: true,
    requestRenderMode: true,
    maximumRenderTimeChange: Infinity,
    useBrowserRecommendedResolution: false,
  });
  const { scene } = widget;
  scene.backgroundColor = Cesium.Color.fromCssColorString("#c5d5e4");
  scene.globe.baseColor = Cesium.Color.fromCssColorString("#9a9a94");
  scene.globe.showGroundAtmosphere = false;
  scene.fog.renderable = false;
  return widget;
}

/** @param {NonNullable<Site["imagery"]>} imagery */
function imageryProvider({ kind, url }) {
  if (kind === "xyz") {
    return new Cesium.UrlTemplateImageryProvider({ url: url.replace("{-y}", "{reverseY}"), maximumLevel: 19 });
  }
  const address = new URL(url, location.href);
  const given = Object.fromEntries([...address.searchParams].map(([key, value]) => [key.toLowerCase(), value]));
  for (const own of ["request", "bbox", "width", "height", "srs", "crs"]) delete given[own];
  const { layers, ...parameters } = given;
  address.search = "";
  return new Cesium.WebMapServiceImageryProvider({ url: address.href, layers, parameters, enablePickFeatures: false });
}

/** @param {Site} site */
async function sphereAround({ extent, heights, polygons }) {
  const height = heights ? (2 * heights[0] + heights[1]) / 3 : 0;
  if (!extent && polygons) return (await Cesium.Cesium3DTileset.fromUrl("polygons/tileset.json")).boundingSphere;
  if (!extent || extent[2] - extent[0] > 90) return undefined;
  const area = Cesium.Rectangle.fromDegrees(extent[0], extent[1], extent[2], extent[3]);
  return Cesium.BoundingSphere.fromRectangle3D(area, undefined, height);
}

/**
 * Keeps the camera in the address, as "#longitude,latitude,height,heading,pitch".
 * @param {import("cesium").Camera} camera @param {import("cesium").BoundingSphere | undefined} sphere
 */
function steerCamera(camera, sphere) {
  const { toDegrees, toRadians } = Cesium.Math;
  const showAll = (/** @type {number} */ duration) => {
    if (!sphere) return camera.flyHome(duration);
    const offset = new Cesium.HeadingPitchRange(0, toRadians(-40), 1.8 * sphere.radius);
    camera.flyToBoundingSphere(sphere, { offset, duration });
  };
  const followAddress = () => {
    const numbers = location.hash.slice(1).split(",").map(Number);
    if (numbers.length !== 5 || !numbers.every(Number.isFinite)) return showAll(0);
    const [longitude, latitude, height, heading, pitch] = numbers;
    camera.setView({
      destination: Cesium.Cartesian3.fromDegrees(longitude, latitude, height),
      orientation: { heading: toRadians(heading), pitch: toRadians(pitch), roll: 0 },
    });
  };
  followAddress();
  addEventListener("hashchange", followAddress);
  element("home").addEventListener("click", () => showAll(1));
  camera.moveEnd.addEventListener(() => {
    const { longitude, latitude, height } = camera.positionCartographic;
    const place = [longitude, latitude].map((angle) => toDegrees(angle).toFixed(6));
    const rest = [height, toDegrees(camera.heading), toDegrees(camera.pitch)].map((value) => value.toFixed(1));
    history.replaceState(null, "", `#${[...place, ...rest]}`);
  });
}

/** @param {import("cesium").Scene} scene @param {Ground} ground */
function connectControls(scene, ground) {
  const applyLook = () => {
    const on = (/** @type {string} */ id) => element(id).checked;
    ground.setLook({ relief: on("relief"), wireframe: on("wireframe"), borders: on("borders") });
    scene.requestRender();
  };
  applyLook();
  for (const id of ["relief", "wireframe", "borders"]) element(id).addEventListener("change", applyLook);

  let latest = 0;
  scene.canvas.addEventListener("pointermove", (event) => {
    const pixel = new Cesium.Cartesian2(event.offsetX, event.offsetY);
    clearTimeout(latest);
    const timer = (latest = window.setTimeout(async () => {
      const text = await ground.describe(pixel).catch(() => "");
      if (timer === latest) element("cursor").textContent = text;
    }, 60));
  });
}

async function start() {
  if (typeof Cesium === "undefined") {
    throw new Error("CesiumJS is missing from cesium/. Run scripts/setup, and start talus again.");
  }
  /** @type {Site} */
  const site = await fetchJson("site.json");
  document.title = element("title").textContent = site.title;
  element("attribution").textContent = site.attribution;

  const widget = createWidget();
  const { scene } = widget;
  if (site.imagery) scene.imageryLayers.addImageryProvider(imageryProvider(site.imagery));
  const ground = await addGround(scene, site);
  ground.tileset?.tileFailed.addEventListener(({ url, message }) => showError(`${url}: ${message}`));
  scene.terrainProvider.errorEvent.addEventListener(({ message }) => showError(message));
  steerCamera(scene.camera, ground.sphere ?? (await sphereAround(site)));
  connectControls(scene, ground);
  if (site.polygons) await showPolygons(widget, "polygons/tileset.json", element("panel"));
  window.talus = { widget, tileset: ground.tileset };
}

start().catch(showError);
