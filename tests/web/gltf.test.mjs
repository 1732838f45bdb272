// The glTF and 3D Tiles exports, against Khronos's validator and CesiumJS.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { before, test } from "node:test";
import * as CesiumJS from "cesium";
import { validateBytes } from "gltf-validator";
import { MeshoptDecoder } from "meshoptimizer";
import { PNG } from "pngjs";
import { data, needsData, openPage, run, screenshot, serve, talus, temporary } from "./harness.mjs";
import { isLowland, isSky, lake, sampleRaster, toDegrees } from "./samples.mjs";

const terrains = { local: temporary("local.talus"), globe: temporary("globe.talus"), yard: temporary("yard.talus"), deep: temporary("deep.talus") };

before(() => {
  talus("cook", sampleRaster(128), "-o", terrains.local, "--frame", "local", "--max-error", 10);
  talus("cook", sampleRaster(128), "-o", terrains.globe, "--max-error", 10);

  // Two fine patches far apart make a deep tree of few tiles.
  const patches = [300000, 700000].map((west) => {
    const [patch, corners] = [temporary(`${west}.tif`), [west, 5190004, west + 4, 5190000]];
    run("gdal_translate", ["-q", "-scale", 0, 2000, 0, 3, "-a_ullr", ...corners, sampleRaster(8), patch]);
    return patch;
  });
  talus("cook", ...patches, "-o", terrains.deep, "--max-error", 0.02);

  const image = new PNG({ width: 4, height: 4 });
  image.data.fill(Buffer.from([0, 0, 255, 255]));
  fs.writeFileSync(temporary("tiles.png"), PNG.sync.write(image));
  fs.writeFileSync(temporary("yard.mtl"), 'newmtl paved\nmap_Kd tiles.png\nnewmtl "lawn"\nKd 1 0 0\n');
  const vertices = ["0 0 0", "8 0 0", "16 0 1", "0 8 0", "8 8 0", "16 8 1"].map((v) => `v ${v}\n`).join("");
  const faces = 'vt 0 0\nvt 4 0\nvt 4 4\nvt 0 4\nusemtl paved\nf 1/1 2/2 5/3 4/4\nusemtl "lawn"\nf 2 3 6 5\n';
  fs.writeFileSync(temporary("yard.obj"), `mtllib yard.mtl\n${vertices}${faces}`);
  talus("cook", temporary("yard.obj"), "-o", terrains.yard, "--up", "z", "--max-error", 0.01);
});

/** @param {string} file */
async function validate(file) {
  const { issues } = await validateBytes(new Uint8Array(fs.readFileSync(file)), {
    externalResourceFunction: async (/** @type {string} */ uri) =>
      new Uint8Array(fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri)))),
  });
  const faults = issues.messages.filter((/** @type {any} */ issue) => issue.severity < 2);
  assert.deepEqual(faults, [], file);
}

/** A .glb file's JSON, and its vertices with x east, y north and z up. @param {string} file */
async function readGlb(file) {
  await MeshoptDecoder.ready;
  const bytes = fs.readFileSync(file);
  const jsonEnd = 20 + bytes.readUInt32LE(12);
  const json = JSON.parse(bytes.toString("utf8", 20, jsonEnd));
  /** @param {number} accessor @returns {number[][]} */
  const read = (accessor) => {
    const { bufferView, componentType, type } = json.accessors[accessor];
    const view = json.bufferViews[bufferView];
    const packed = view.extensions?.EXT_meshopt_compression;
    const { byteOffset, byteLength } = packed ?? view;
    const stored = bytes.subarray(jsonEnd + 8 + byteOffset).subarray(0, byteLength);
    const plain = packed ? new Uint8Array(view.byteLength) : Uint8Array.from(stored);
    if (packed) MeshoptDecoder.decodeGltfBuffer(plain, packed.count, packed.byteStride, stored, packed.mode, packed.filter);
    const small = componentType === 5120;
    const values = small ? Array.from(new Int8Array(plain.buffer), (v) => v / 127) : [...new Float32Array(plain.buffer)];
    const [size, stride] = type === "VEC2" ? [2, 2] : [3, small ? 4 : 3];
    return Array.from({ length: values.length / stride }, (_, i) => values.slice(i * stride, i * stride + size));
  };
  const zUp = (/** @type {number[]} */ [x, y, z]) => [x, -z, y];
  const vertices = [];
  for (const { mesh, translation } of json.nodes) {
    for (const { attributes, material } of json.meshes[mesh].primitives) {
      const normals = read(attributes.NORMAL);
      const uvs = "TEXCOORD_0" in attributes ? read(attributes.TEXCOORD_0) : [];
      for (const [i, stored] of read(attributes.POSITION).entries()) {
        const position = zUp(stored.map((value, axis) => value + translation[axis]));
        vertices.push({ position, normal: zUp(normals[i]), uv: uvs[i], material: json.materials[material].name });
      }
    }
  }
  return { json, vertices };
}

/** Every tile with a .glb, and the tiles above it. @param {string} file @param {any[]} above @returns {{file: string, line: any[]}[]} */
function contentsOf(file, above = []) {
  /** @param {any} tile @param {any[]} parents @returns {{file: string, line: any[]}[]} */
  const visit = (tile, parents) => {
    const line = [...parents, tile];
    const content = tile.content && path.join(path.dirname(file), tile.content.uri);
    const own = !content ? [] : content.endsWith(".json") ? contentsOf(content, line) : [{ file: content, line }];
    return [...own, ...(tile.children ?? []).flatMap((/** @type {any} */ child) => visit(child, line))];
  };
  return visit(JSON.parse(fs.readFileSync(file, "utf8")).root, above);
}

/** @param {any} volume @param {number[]} position @param {number[]} transform */
function encloses({ box, region }, position, transform) {
  if (box) return position.every((value, axis) => Math.abs(value - box[axis]) <= box[3 + 4 * axis]);
  const { Cartesian3, Cartographic, Matrix4 } = CesiumJS;
  const point = Matrix4.multiplyByPoint(Matrix4.fromArray(transform), Cartesian3.fromArray(position), new Cartesian3());
  const { longitude, latitude, height } = Cartographic.fromCartesian(point);
  return [longitude - region[0], latitude - region[1], region[2] - longitude, region[3] - latitude, height - region[4], region[5] - height].every((room) => room >= 0);
}

for (const [name, terrain] of Object.entries(terrains)) {
  test(`glTF of the ${name} terrain is valid, and may be written again`, async () => {
    for (const file of [`${name}.glb`, `${name} höhe.gltf`, `${name} höhe.gltf`].map(temporary)) {
      talus("export", terrain, "-o", file, "--to", "gltf");
      await validate(file);
    }
  });

  test(`3D Tiles of the ${name} terrain are valid, enclosed and the same with meshopt`, async () => {
    const [packed, plain] = [temporary(`${name}-packed`), temporary(`${name}-plain`)];
    talus("export", terrain, "-o", packed, "--to", "3dtiles");
    talus("export", terrain, "-o", plain, "--to", "3dtiles", "--uncompressed");
    const contents = contentsOf(path.join(packed, "tileset.json"));
    const written = fs.readdirSync(packed, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".glb"));
    assert.deepEqual(contents.map(({ file }) => path.relative(packed, file)).sort(), written.sort());

    assert.equal(contents.some(({ line }) => line.some((tile) => tile.content?.uri.endsWith(".json"))), name === "deep");

    for (const { file, line } of contents) {
      const twin = file.replace(packed, plain);
      await validate(file);
      await validate(twin);
      const [{ vertices }, exact] = [await readGlb(file), await readGlb(twin)];
      const [first] = vertices;
      const width = vertices.reduce((most, { position }) => Math.max(most, ...position.map((v, i) => Math.abs(v - first.position[i]))), 0);
      const step = 0.001 + width / 2 ** 22;
      vertices.forEach(({ position, normal }, i) => {
        assert.ok(position.every((value, axis) => Math.abs(value - exact.vertices[i].position[axis]) < step));
        assert.ok(normal.every((value, axis) => Math.abs(value - exact.vertices[i].normal[axis]) < 0.03));
        assert.ok(normal[2] > 0);
        assert.ok(line.every((tile) => encloses(tile.boundingVolume, position, line[0].transform)), `${file}: ${position}`);
      });
      const errors = line.map((tile) => tile.geometricError);
      assert.deepEqual(errors, [...errors].sort((a, b) => b - a));
      assert.equal(errors.at(-1) === 0, !line.at(-1).children);
    }
  });
}

test("glTF has the materials, with UVs that repeat as the source's did", async () => {
  talus("export", terrains.yard, "-o", temporary("uv.glb"), "--to", "gltf");
  const { json, vertices } = await readGlb(temporary("uv.glb"));
  assert.deepEqual(json.materials.map((/** @type {any} */ m) => "baseColorTexture" in m.pbrMetallicRoughness), [false, true]);
  const paved = vertices.filter(({ material }) => material === "paved");
  assert.ok(paved.length >= 4);
  for (const { position, uv } of paved) {
    assert.ok(position[0] <= 8);
    const slip = [uv[0] - position[0] / 2, uv[1] + position[1] / 2];
    assert.ok(slip.every((value) => Math.abs(value - Math.round(value)) < 1e-4), `${uv} at ${position}`);
  }
});

function webpYard() {
  run("gdal_translate", ["-q", "-co", "LOSSLESS=YES", temporary("tiles.png"), temporary("tiles.webp")]);
  fs.writeFileSync(temporary("webp.mtl"), "newmtl paved\nmap_Kd tiles.webp\n");
  fs.writeFileSync(temporary("webp.obj"), fs.readFileSync(temporary("yard.obj"), "utf8").replace("yard.mtl", "webp.mtl"));
  return temporary("webp.obj");
}

test("glTF keeps a WebP texture, also through a cook of that file, and OBJ gets a PNG", async () => {
  talus("cook", webpYard(), "-o", temporary("first.glb"), "--up", "z");
  talus("cook", temporary("first.glb"), "-o", temporary("second.glb"));
  for (const file of [temporary("first.glb"), temporary("second.glb")]) {
    await validate(file);
    const { json } = await readGlb(file);
    assert.deepEqual(json.extensionsRequired, ["EXT_texture_webp"]);
    assert.equal(json.images[json.textures[0].extensions.EXT_texture_webp.source].mimeType, "image/webp");
    assert.ok(fs.readFileSync(file).includes(fs.readFileSync(temporary("tiles.webp"))));
  }
  talus("cook", temporary("second.glb"), "-o", temporary("third.obj"));
  const [, name] = fs.readFileSync(temporary("third.mtl"), "utf8").match(/map_Kd (.*)/) ?? [];
  assert.deepEqual([...PNG.sync.read(fs.readFileSync(temporary(name))).data.subarray(0, 3)], [0, 0, 255]);
});

test("3D Tiles offer a WebP texture beside a PNG, and CesiumJS takes the WebP", async (t) => {
  const folder = temporary("webp-site");
  talus("cook", webpYard(), "-o", temporary("webp.talus"), "--up", "z");
  talus("export", temporary("webp.talus"), "-o", folder, "--to", "cesium", "--site");
  await validate(path.join(folder, "0/0/0.glb"));
  assert.ok(fs.existsSync(path.join(folder, "textures/1.png")));
  fs.rmSync(path.join(folder, "textures/1.png"));
  const picture = await screenshot(await openPage(t, await serve(t, folder)), "tileset-webp");
  assert.ok(picture.share(([r, , b]) => b > r + 100) > 0.03);
});

test("the page draws a terrain with no CRS, in its own coordinates", async (t) => {
  const page = await openPage(t, await serve(t, terrains.yard));
  const picture = await screenshot(page, "tileset-yard");
  assert.ok(picture.share(([r, , b], x) => b > r + 100 && x < 250) > 0.03, "the texture is in the west");
  assert.ok(picture.share(([r, , b], x) => r > b + 100 && x > 230) > 0.03, "the colour is in the east");
  await page.mouse.move(240, 180);
  const [x, y] = String(await page.locator("#cursor:not(:empty)").textContent()).split(/,? +/).map(Number);
  assert.ok(Math.hypot(x - 8, y - 4) < 1, `${x}, ${y}`);
});

test("CesiumJS draws a globe terrain's 3D Tiles without gaps", async (t) => {
  talus("export", terrains.globe, "-o", temporary("drawn"), "--to", "3dtiles");
  const page = await openPage(t, `${await serve(t, temporary("drawn"))}#${lake},6000,20,-70`);
  const picture = await screenshot(page, "tileset-globe");
  assert.equal(picture.share(isSky), 0);
});

test("the page tints a local raster's 3D Tiles by height", async (t) => {
  const picture = await screenshot(await openPage(t, await serve(t, terrains.local)), "tileset-local");
  assert.ok(picture.share(isLowland) > 0.1);
  assert.ok(picture.share(isSky) > 0.1);
});

test("CesiumJS draws Delft where PROJ puts it", needsData, async (t) => {
  const source = data("mesh/delft/ground.obj");
  talus("cook", source, "-o", temporary("delft.talus"), "--source-crs", "EPSG:28992", "--up", "z", "--max-error", 0.02);
  const page = await openPage(t, await serve(t, temporary("delft.talus"), "--geoid", "egm96"));
  assert.ok((await screenshot(page, "tileset-delft")).share((colour) => !isSky(colour)) > 0.05);

  // The middles of the largest faces, spread over the town. EGM96 lies 43.5 m up here.
  const lines = fs.readFileSync(source, "utf8").split("\n").map((line) => line.trim().split(/\s+/));
  const vertices = lines.filter(([word]) => word === "v").map((words) => words.slice(1).map(Number));
  const faces = lines.filter(([word]) => word === "f").map((words) => words.slice(1).map((i) => vertices[parseInt(i) - 1]));
  const area = (/** @type {number[][]} */ [a, b, c]) => Math.abs((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]));
  const middles = faces.sort((a, b) => area(b) - area(a)).slice(0, 8).map(([a, b, c]) => a.map((_, i) => (a[i] + b[i] + c[i]) / 3));
  const found = await page.evaluate(async (degrees) => {
    const places = degrees.map(([longitude, latitude]) => Cesium.Cartographic.fromDegrees(longitude, latitude));
    const { scene } = window.talus.widget;
    scene.requestRenderMode = false;
    return (await scene.sampleHeightMostDetailed(places)).map((place) => place?.height);
  }, toDegrees("EPSG:28992", middles));
  found.forEach((height, i) => assert.ok(Math.abs(Number(height) - middles[i][2] - 43.5) < 0.15, `${height} at ${middles[i]}`));
});

test("3D Tiles put a projected terrain's corners where PROJ does, to the centimetre", async () => {
  talus("export", terrains.local, "-o", temporary("placed"), "--to", "3dtiles");
  const { Cartesian3, Matrix4 } = CesiumJS;
  const points = [];
  for (const { file, line } of contentsOf(temporary("placed/tileset.json"))) {
    const transform = Matrix4.fromArray(line[0].transform);
    for (const { position } of (await readGlb(file)).vertices) {
      const point = Matrix4.multiplyByPoint(transform, Cartesian3.fromArray(position), new Cartesian3());
      points.push(CesiumJS.Ellipsoid.WGS84.scaleToGeodeticSurface(point));
    }
  }
  const corners = [500080, 520400].flatMap((east) => [5179600, 5199920].map((north) => [east, north]));
  for (const [longitude, latitude] of toDegrees("EPSG:32633", corners)) {
    const corner = Cartesian3.fromDegrees(longitude, latitude);
    const nearest = points.reduce((least, point) => Math.min(least, Cartesian3.distance(point, corner)), Infinity);
    assert.ok(nearest < 0.01, `${nearest} m`);
  }
});
