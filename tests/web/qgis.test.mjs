// The tiles that the server unpacks for QGIS, against Khronos's validator.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { validateBytes } from "gltf-validator";
import { serve, talus, temporary } from "./harness.mjs";
import { sampleRaster } from "./samples.mjs";

test("painted ground and buildings are valid glTF that requires no extension", async (t) => {
  const [terrain, houses, folder] = ["qgis.talus", "qgis.geojson", "qgis-tiles"].map((name) => temporary(name));
  const ring = [[15.1, 46.9], [15.101, 46.9], [15.101, 46.901], [15.1, 46.9]];
  const house = { type: "Feature", properties: { height: 9 }, geometry: { type: "Polygon", coordinates: [ring] } };
  fs.writeFileSync(houses, JSON.stringify(house));
  talus("bake", sampleRaster(64), "-o", terrain);
  talus("paint", terrain);
  talus("buildings", houses, "-o", terrain);
  talus("export", terrain, "-o", folder, "--to", "3dtiles");
  const tiles = fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".glb"));
  assert.deepEqual([...new Set(tiles.map((file) => file.startsWith("buildings/")))].sort(), [false, true]);

  const address = await serve(t, folder);
  for (const tile of tiles) {
    const response = await fetch(`${address}qgis/${tile}`);
    const { issues, info } = await validateBytes(new Uint8Array(await response.arrayBuffer()));
    assert.equal(issues.numErrors + issues.numWarnings, 0, JSON.stringify(issues.messages));
    assert.equal(info.extensionsRequired, undefined, tile);
    assert.ok(info.totalTriangleCount > 0, tile);
  }
});
