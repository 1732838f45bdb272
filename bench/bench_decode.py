"""Decoding quantized-mesh tiles, beside @here/quantized-mesh-decoder in Node."""

import json
import tempfile

from measure import BUILD, DATA, ROOT, TALUS, measure, report, report_floor


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        tiles = f"{folder}/tiles"
        source = DATA / "dem/benchmark.tif"
        measure(TALUS, "cook", source, "-o", tiles, "--max-error", 20, "--quiet")
        ours = json.loads(measure(BUILD / "bench/bench_decode", tiles).output)
        peer = json.loads(measure("node", ROOT / "bench/decode.mjs", tiles).output)
    if (ours["sum"], ours["triangles"]) != (peer["sum"], peer["triangles"]):
        raise SystemExit(f"the decoders disagree: {ours} and {peer}")
    report(
        "tile decode, faster than @here/quantized-mesh-decoder",
        f"{peer['seconds'] / ours['seconds']:.1f} times",
        f"{1e3 * ours['seconds']:.1f} ms beside {1e3 * peer['seconds']:.1f} ms"
        f" for {ours['triangles']} triangles",
    )
    report_floor(ours["seconds"], ours["floor"])


if __name__ == "__main__":
    main()
