// The peer's side of bench_decode.py. It prints what bench_decode prints.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";

import decoder from "@here/quantized-mesh-decoder";

const decode = decoder.default ?? decoder;
const folder = process.argv[2];
const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".terrain"))
  .map((name) => readFileSync(join(folder, name)));

/** The decoder works in place, so each pass needs its own copies. They are not timed. */
const copies = () => files.map((file) => new Uint8Array(file).buffer);

let sum = 0;
for (const buffer of copies()) {
  const tile = decode(buffer);
  for (const value of tile.vertexData) sum += value;
  for (const value of tile.triangleIndices) sum += value;
}

let seconds = Infinity;
let triangles = 0;
for (let pass = 0; pass < 30; ++pass) {
  const buffers = copies();
  triangles = 0;
  const start = process.cpuUsage();
  for (const buffer of buffers) triangles += decode(buffer).triangleIndices.length / 3;
  const { user, system } = process.cpuUsage(start);
  seconds = Math.min(seconds, (user + system) / 1e6);
}
console.log(JSON.stringify({ seconds, triangles, sum }));
