// `talus query` and CesiumJS read the same cooked globe, and must find the same ground.

import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import * as Cesium from "cesium";
import { data, needsData, root, run, serveStatic, talus, temporary } from "./harness.mjs";

const program = process.env.TALUS ?? path.join(root, "build/release/talus");

/**
 * Cooks a source to a folder and to an archive, and compares heights all over `bounds`.
 * @param {import("node:test").TestContext} t @param {string} source @param {number} error
 * @param {number[]} bounds west, south, east and north
 */
async function compareHeights(t, source, error, [west, south, east, north]) {
  const [folder, archive] = [temporary(`${error}-folder`), temporary(`${error}.talus`)];
  talus("cook", source, "-o", archive, "--max-error", error, "--geoid", "none");
  talus("export", archive, "-o", folder, "--to", "cesium");

  // A low-discrepancy sequence, which reaches every tile.
  const points = Array.from({ length: 3000 }, (_, i) => [
    ((west + (east - west) * (((i + 1) * 0.7548776662) % 1) + 180) % 360) - 180,
    south + (north - south) * (((i + 1) * 0.569840291) % 1),
  ]);
  const provider = await Cesium.CesiumTerrainProvider.fromUrl(await serveStatic(t, { "/": folder }));
  const places = points.map(([lon, lat]) => Cesium.Cartographic.fromDegrees(lon, lat));
  const theirs = (await Cesium.sampleTerrainMostDetailed(provider, places, true)).map((p) => p.height);
  assert.ok(Math.max(...theirs) - Math.min(...theirs) > 500, "the ground is not flat");

  const table = `lon,lat\n${points.join("\n")}\n`;
  for (const terrain of [folder, archive]) {
    const rows = run(program, ["query", terrain], table).trim().split("\n").slice(1);
    const gaps = rows.map((row, i) => Math.abs(Number.parseFloat(row.split(",")[2]) - theirs[i]));
    assert.equal(gaps.length, points.length);
    assert.ok(Math.max(...gaps) < 0.001, `${terrain}: ${Math.max(...gaps)} m from CesiumJS`);
  }
}

test("heights in the Pyrenees match CesiumJS's", needsData, (t) =>
  compareHeights(t, data("dem/N42E001.hgt.zip"), 30, [1.001, 42.001, 1.999, 42.999]));

test("heights across the antimeridian match CesiumJS's", needsData, (t) =>
  compareHeights(t, data("dem/etopo5_fiji_antimeridian.tif"), 50, [178, -19, 182, -16]));
