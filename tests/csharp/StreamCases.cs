using System;
using System.Collections.Generic;
using System.Linq;

namespace Talus.Tests
{
    static partial class Cases
    {
        public static void AStreamGivesTilesAndThenWhatAnEditChanged()
        {
            var centre = new Vector2d(100, 100);
            StreamCamera camera = Above(centre, 30);
            using (TalusTerrain terrain = Slope())
            using (var threads = new Executor(2))
            using (var stream = new TerrainStream(terrain, new StreamSettings { Executor = threads, ChangeInPlace = true, Splatmaps = true, NormalMaps = false }))
            {
                var held = new Dictionary<TileKey, float[]>();
                StreamUpdate last = Settle(stream, camera, update =>
                {
                    foreach (TileBuffers tile in update.Arrived)
                    {
                        held[tile.Key] = tile.Heights.ToArray();
                        Check(tile.NormalMap.Count == 0 && tile.Positions.Count == 0 && tile.Splatmap(0)[9] == 255);
                        Near(tile.Heights[1], (tile.First.X + tile.Stride) / 10.0);
                    }
                });
                Check(last.Patches.Count > 4 && last.Patches.ToArray().All(patch => held.ContainsKey(patch.Tile)));
                Check(last.Quads.X == 512 && last.Ranges[1] > last.Ranges[0] && last.ResidentBytes > 0);

                terrain.Edits.Dig(new Crater(centre, 10, 3));
                int changed = 0;
                Settle(stream, camera, update =>
                {
                    Check(update.Arrived.Count == 0 && update.Left.Count == 0);
                    foreach (TileBuffers tile in update.Changed)
                    {
                        ++changed;
                        Check(tile.ChangedTexels.Size.X < 100);
                        tile.Heights.CopyTo(held[tile.Key]);
                    }
                });
                Check(changed == 2);
                Near(held[new TileKey(1, 0, 0)][100 * TileBuffers.Side + 100], 7);
                Near(stream.DrawnHeight(centre), 7);
            }
        }

        public static void StitchedBlocksHoldThePatchesVertices()
        {
            using (TalusTerrain terrain = Slope())
            using (var stream = new TerrainStream(terrain, new StreamSettings { Patches = new PatchSettings { Quads = 16 } }))
            {
                stream.SetStitch(true);
                StreamUpdate update = Settle(stream, Above(new Vector2d(200, 200), 40));
                VertexBlock[] blocks = stream.VertexBlocks(129);
                var indices = new int[6 * 16 * 16];
                var vertices = new Vector3d[17 * 17];
                Check(update.Patches.ToArray().Any(patch => patch.CoarserEdges != 0));
                for (int i = 0; i < update.Patches.Count; ++i)
                {
                    ushort[] own = TalusRuntime.PatchIndices(16, update.Patches[i].CoarserEdges);
                    Check(stream.BlockIndices(129, i, out int number, indices) == own.Length && update.Patches[i].MorphScale == 0);
                    stream.Vertices(i, vertices);
                    VertexBlock block = blocks[number];
                    for (int k = 0; k < own.Length; ++k)
                        Near(block.First.X + indices[k] % block.Vertices.X * block.Stride, vertices[own[k]].X);
                }
            }
        }

        public static void NeighboursMorphAlikeAndSeamsCloseTheRest()
        {
            float[] cliff = Enumerable.Range(0, 257 * 257).Select(i => i % 257 < 200 ? 25.6f : 900f).ToArray();
            StreamCamera camera = Above(new Vector2d(256, 100), 60);
            using (TalusTerrain west = Slope(257))
            using (TalusTerrain east = TalusTerrain.FromHeights(cliff, new Int2(257, 257), new Vector2d(1, 1), options: new TerrainOptions { Offset = new Vector3d(256, 0, 2) }))
            using (var alone = new TerrainStream(west))
            using (var a = new TerrainStream(west, new StreamSettings { Neighbours = new[] { east } }))
            using (var b = new TerrainStream(east, new StreamSettings { Neighbours = new[] { west } }))
            {
                double shared = Settle(a, camera).Ranges[1];
                Check(shared == Settle(b, camera).Ranges[1] && shared > Settle(alone, camera).Ranges[1]);
                var corners = new List<Vector3d>();
                a.Seam(b, corners);
                Check(corners.Count > 0 && corners.Count % 3 == 0 && corners.All(corner => corner.X == 256));
                Near(corners.Max(corner => corner.Z) - corners.Min(corner => corner.Z), 2);
            }
        }

        public static void MeshTilesWaitForConfirmationAndFollowAMatrix()
        {
            // Looks down, with x east and y north on the screen.
            var matrix = new Matrix4d();
            matrix[0, 0] = matrix[1, 1] = 1;
            matrix[3, 2] = -1;
            StreamCamera camera = StreamCamera.FromMatrix(new Vector3d(500550, 5200020, 660), matrix, new Int2(4000, 4000));
            using (TalusTerrain terrain = TalusTerrain.Open("local.talus", new TerrainOptions { Surface = Surface.Mesh }))
            using (var now = new Executor(load => load.Run()))
            using (var stream = new TerrainStream(terrain, new StreamSettings { Executor = now, AwaitConfirmation = true }))
            {
                var wanted = new List<TileKey>();
                terrain.SelectTiles(camera, wanted);
                Check(wanted.SequenceEqual(new[] { new TileKey(1, 1, 0) }));
                var arrived = new List<TileKey>();
                for (int frame = 0; frame < 5; ++frame)
                {
                    StreamUpdate update = stream.Update(camera);
                    foreach (TileBuffers tile in update.Arrived) arrived.Add(tile.Key);
                    Check(update.Tiles.Count == 0 && !update.Settled);
                }
                arrived.ForEach(stream.Confirm);
                StreamUpdate last = Settle(stream, camera, update => update.Arrived.ToArray().ToList().ForEach(tile => stream.Confirm(tile.Key)));
                Check(last.Tiles.ToArray().SequenceEqual(wanted));

                using (Owned<TileBuffers> owned = terrain.ReadTile(wanted[0], new StreamSettings { YUp = true }))
                {
                    TileBuffers tile = owned.Value;
                    Check(tile.SurfaceIndexCount > 0 && tile.SurfaceIndexCount < tile.Indices.Count && tile.Heights.Count == 0);
                    Vector3d vertex = tile.Origin + tile.Positions[tile.Indices[tile.SurfaceIndexCount / 2]];
                    Near(terrain.Height(new Vector2d(vertex.X, -vertex.Z)), vertex.Y, 0.05);
                }
            }
        }

        public static void WaterCallsItsWavesAndSurvivesTheirExceptions()
        {
            var errors = new List<Exception>();
            TalusRuntime.CallbackFailed += errors.Add;
            Func<Vector2d, double> waves = point => point.X < 50 ? 0.5 : throw new InvalidOperationException();
            using (var sea = new TerrainStream(new WaterSettings { Level = 3, WaveHeight = 1, Waves = waves }))
            {
                Collect();
                Check(sea.Update(Above(new Vector2d(), 20)).Patches.Count > 0);
                Near(sea.DrawnHeight(new Vector2d(1, 1)), 3.5);
                Check(errors.Count == 0);
                Near(sea.DrawnHeight(new Vector2d(60, 1)), 3);
                Check(errors[0] is InvalidOperationException);
            }
        }

        public static void StaleSpansAndDisposedObjectsThrow()
        {
            TalusTerrain terrain = Slope(9);
            var stream = new TerrainStream(terrain);
            Owned<CollisionPiece> owned = terrain.CollisionMesh(GroundArea.Around(new Vector2d(4, 4), 2));
            terrain.Dispose();
            terrain.Dispose();
            Throws<ObjectDisposedException>(() => terrain.Height(new Vector2d()));

            StreamCamera camera = Above(new Vector2d(4, 4), 9);
            var heights = default(NativeSpan<float>);
            Settle(stream, camera, update => heights = update.Arrived.Count > 0 ? update.Arrived[0].Heights : heights);
            NativeSpan<Patch> patches = stream.Update(camera).Patches;
            Throws<ObjectDisposedException>(() => heights.ToArray());
            Throws<IndexOutOfRangeException>(() => patches[patches.Count].ToString());
            stream.Dispose();
            Throws<ObjectDisposedException>(() => patches[0].ToString());

            NativeSpan<int> indices = owned.Value.Indices;
            owned.Dispose();
            Throws<ObjectDisposedException>(() => indices[0].ToString());
        }

        public static void AFrameMakesNoGarbage()
        {
            using (TalusTerrain terrain = TalusTerrain.Open("valley.talus"))
            using (var now = new Executor(load => load.Run()))
            using (var stream = new TerrainStream(terrain, new StreamSettings { Executor = now, ChangeInPlace = true }))
            using (var collision = new CollisionStream(terrain, new CollisionSettings { Executor = now }))
            {
                var texture = new float[TileBuffers.Side * TileBuffers.Side];
                var weights = new float[terrain.Materials.Count];
                var instances = new List<Instance>(10000);
                var areas = new List<EditedArea>(10);
                int tiles = 0, pieces = 0, patches = 0;
                long before = 0;
                for (int frame = 0; frame < 40; ++frame)
                {
                    // Until then, code is compiled and lists grow.
                    if (frame == 20)
                    {
                        tiles = pieces = patches = 0;
                        before = GC.GetAllocatedBytesForCurrentThread();
                    }
                    var at = new Vector2d(Village.X + 5 * frame, Village.Y);
                    double height = terrain.Height(at).Value;
                    terrain.Edits.Dig(new Crater(at, 8, 1));
                    terrain.Edits.ChangesSince(0, areas);
                    terrain.RayCast(new GroundRay(new Vector3d(at.X, at.Y, 2000), Down), out GroundHit hit);
                    terrain.PaintWeights(hit.Position.XY, weights);
                    terrain.Instances(GroundArea.Around(at, 300), instances);
                    StreamUpdate update = stream.Update(Above(at, height + 10));
                    foreach (TileBuffers tile in update.Changed)
                    {
                        tile.Heights.CopyTo(texture);
                        ++tiles;
                    }
                    foreach (Patch patch in update.Patches) patches += patch.TexelStep;
                    foreach (CollisionPiece piece in collision.Update(new CollisionFocus(at, 30)).Changed) pieces += piece.Heights.Count;
                }
                Near(GC.GetAllocatedBytesForCurrentThread() - before, 0);
                Check(tiles > 0 && pieces > 0 && patches > 0 && instances.Count > 0);
                // The count does see an allocation.
                Check(texture.Clone() != null && GC.GetAllocatedBytesForCurrentThread() > before);
            }
        }
    }
}
