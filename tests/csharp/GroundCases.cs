using System;
using System.Collections.Generic;
using System.Linq;

namespace Talus.Tests
{
    static partial class Cases
    {
        public static void QueriesAnswerOnAKnownPlane()
        {
            using (TalusTerrain terrain = Slope())
            using (TalusTerrain east = terrain.Placed(new Vector3d(512, 0, 100), new Vector3d(1, 1, 2)))
            {
                Check(terrain.Materials[0].Name == "grüne Wiese" && terrain.Materials[1].Colour.Z == 0.3);
                Check(terrain.Samples.X == 513 && terrain.FinestLevel == 1 && terrain.HasPaint && !terrain.HasWorld);
                Near(east.High.Z, 202.4);
                Near(east.Origin.X, 512);
                Near(east.Tiles().Last().Area.Low.X, 768);
                Near(east.Tiles().Last().Heights.Low, 151.2);
                Near(terrain.Height(new Vector2d(25, 3)), 2.5);
                Check(terrain.Height(new Vector2d(-1, 3)) == null);

                Vector2d[] points = { new Vector2d(10, 1), new Vector2d(20, 1), new Vector2d(30, 1) };
                var heights = new double[2];
                terrain.BilinearHeights(points, heights, 2);
                Near(heights[1], 2);
                Check(Throws<TalusException>(() => terrain.Heights(points, heights)).Status == TalusStatus.ShortBuffer);
                Throws<ArgumentOutOfRangeException>(() => terrain.Heights(points, new double[9], 4));

                Check(terrain.TryGround(points[0], out GroundPoint ground));
                Near(ground.SharpNormal.X, -0.1 / Math.Sqrt(1.01));
                var ray = new GroundRay(new Vector3d(0, 9, 30), new Vector3d(1, 0, 0));
                Check(terrain.RayCast(ray, out GroundHit hit) && hit.Material == 0);
                Near(hit.Position.X, 300);
                Near(hit.Normal.X, ground.SharpNormal.X);
                Check(!terrain.RayCast(new GroundRay(ray.Origin, ray.Direction, 0), out hit));
                var clear = new bool[2];
                terrain.LinesOfSight(new[] { ray.Origin, ray.Origin }, new[] { new Vector3d(290, 9, 30), new Vector3d(310, 9, 30) }, clear);
                Check(clear[0] && !clear[1]);
                Near(terrain.HeightRange(GroundArea.Around(new Vector2d(50, 50), 10)).High, 6);
                Check(terrain.HeightRange(GroundArea.Around(new Vector2d(-50, 50), 10)).IsEmpty);

                var both = new TerrainGroup(terrain, east);
                Check(both.At(new Vector2d(600, 5)) == east && both.At(new Vector2d(-1, 5)) == null);
                Check(both.RayCast(new GroundRay(new Vector3d(522, 5, 200), Down), out hit) && hit.Terrain == 1);
                Near(hit.Distance, 98);

                Near(terrain.DrapeLine(points).Single().Positions.Last().Z, 3);
                Near(terrain.DrapeRibbon(new[] { new Vector2d(10, 9), new Vector2d(20, 9) }, 4).Positions.Max(p => p.Y), 11);
                Draped patch = terrain.DrapeTriangles(new[] { points[0], points[1], new Vector2d(10, 5) });
                Check(patch.Indices.Length > 3 && patch.Positions.All(p => Math.Abs(p.Z - p.X / 10) < 1e-3));
            }
            Near(TalusRuntime.ToEcef(new Vector3d(90, 0, 1)).Y, 6378138);
            Near(TalusRuntime.FromEcef(new Vector3d(0, 6378138, 0)).X, 90);
        }

        public static void EditsAreSeenUndoneAndSaved()
        {
            var centre = new Vector2d(100, 100);
            var brush = new Brush(centre, 5, 1);
            using (TalusTerrain terrain = Slope())
            using (TalusTerrain fresh = Slope())
            {
                TerrainEditor edits = terrain.Edits;
                edits.Dig(new Crater(centre, 10, 3));
                Near(terrain.Height(centre), 7);
                using (EditCheckpoint dug = edits.Checkpoint())
                {
                    edits.Flatten(brush, 20);
                    Check(edits.Raise(brush, 1).Size.X <= 11);
                    Near(terrain.Height(centre), 21);
                    edits.CutHole(brush);
                    Check(terrain.Height(centre) == null);
                    edits.Restore(dug);
                }
                var areas = new List<EditedArea>();
                ulong version = edits.ChangesSince(0, areas);
                Check(version == edits.Version && areas.Single().Ground);
                edits.Paint(brush, 1);
                edits.ChangesSince(version, areas);
                Check(areas.Single().Paint && !areas[0].Ground);

                SampleBox box = edits.SamplesIn(new GroundArea(new Vector2d(299.5, 6.5), new Vector2d(301.5, 7.5)));
                Check(box.First.X == 300 && box.Count == 2);
                var heights = new double[2];
                edits.ReadHeights(box, heights);
                Near(heights[1], 30.1);
                edits.WriteHeights(box, new double[] { 1, 2 });
                edits.WritePaint(box, new byte[] { 1, 4, 0, 0 });

                byte[] saved = edits.Save();
                fresh.Edits.Load(saved);
                Near(fresh.Height(centre), 7);
                Near(fresh.Height(new Vector2d(301, 7)), 2);
                var paint = new byte[4];
                fresh.Edits.ReadPaint(box, paint);
                Check(paint.SequenceEqual(new byte[] { 51, 204, 255, 0 }));
                var weights = new float[2];
                fresh.PaintWeights(centre, weights);
                Near(weights[1], 1);
                Throws<TalusException>(() => fresh.Edits.Load(saved.Take(saved.Length / 2).ToArray()));
                fresh.Edits.Revert();
                Near(fresh.Height(centre), 10);
            }
        }

        public static void CollisionFollowsItsFocusAndTheEdits()
        {
            var focus = new CollisionFocus(new Vector2d(96, 96), 8);
            using (TalusTerrain terrain = Slope())
            using (var collision = new CollisionStream(terrain))
            {
                using (Owned<CollisionPiece> owned = terrain.CollisionHeightfield(GroundArea.Around(focus.Point, 4), 2))
                    Near(owned.Value.HeightsOrigin.Z + owned.Value.Heights[1], (owned.Value.HeightsOrigin.X + 2) / 10);
                Check(terrain.CollisionMesh(GroundArea.Around(new Vector2d(-99, 0), 4)) == null);

                var pieces = new List<TileKey>();
                Until(() =>
                {
                    foreach (CollisionPiece piece in collision.Update(focus).Arrived) pieces.Add(piece.Key);
                    return collision.IsReady(focus);
                });
                terrain.Edits.CutHole(new Brush(focus.Point, 3));
                var update = default(CollisionUpdate);
                Until(() => (update = collision.Update(focus)).Changed.Count > 0);
                CollisionPiece holed = update.Changed[0];
                Check(holed.Key == pieces.Single() && holed.HasHoles && holed.TriangleMaterials.Count * 3 == holed.Indices.Count);
                Vector3d corner = holed.MeshOrigin + holed.Positions[holed.Indices[5]];
                Near(corner.Z, corner.X / 10);
                Check(collision.Update(new CollisionFocus[0]).Left[0] == holed.Key);
            }
        }

        public static void TheLayersOfABuiltWorldAreAllThere()
        {
            var moved = new Vector3d(-509400, -5189700, -300);
            using (TalusTerrain terrain = TalusTerrain.Open("valley.talus", new TerrainOptions { Offset = moved }))
            {
                Check(terrain.Crs.Contains("UTM zone 33N") && terrain.Warnings.Count == 0 && terrain.Attribution == "Invented");
                var everywhere = new GroundArea(terrain.Low.XY, terrain.High.XY);
                var instances = new List<Instance>();
                terrain.Instances(everywhere, instances);
                TileEntry[] tiles = terrain.Tiles(TileLayer.Instances);
                Check(instances.Count > 1000 && instances.Count == tiles.Sum(tile => tile.Count));
                terrain.Instances(tiles.Last().Key, instances);
                Near(terrain.Height(instances[0].Position.XY), instances[0].Position.Z, 0.02);
                Check(instances.All(one => one.Position.X >= tiles.Last().Area.Low.X && one.Position.X <= tiles.Last().Area.High.X));
                Check(terrain.InstanceKinds().Single(kind => kind.Name == "boulder").Shape == InstanceShape.Rock);

                Splatmap[] maps = terrain.Splatmaps(new TileKey(1, 0, 0));
                Check(maps.Select(map => map.Name).SequenceEqual(terrain.Materials.Select(material => material.Name)));
                Check(maps.Sum(map => map.Weights.Length == 0 ? 0 : map.Weights[5000]) == 255);
                Check(terrain.Splatmaps(new TileKey(1, 0, 0), 8).Length == 8);

                Road[] roads = terrain.Roads();
                Road bridge = roads.First(road => road.Span == SpanKind.Bridge && road.Kind == "motorway");
                Check((string)bridge.Attributes["highway"] == "motorway" && bridge.LanesForward > 0 && bridge.Points[0].X < 2100);
                tiles = terrain.Tiles(TileLayer.World);
                Check(tiles.Sum(tile => terrain.Roads(tile.Key).Length) == roads.Length);

                WorldMaterial[] materials = terrain.WorldMaterials();
                WorldMesh water = tiles.SelectMany(tile => terrain.WorldMeshes(tile.Key)).First(mesh => materials[mesh.Material].Part == WorldPart.Water);
                Vector3d wet = water.Origin + water.Indices.Take(3).Aggregate(new Vector3d(), (sum, i) => sum + water.Positions[i]) * (1.0 / 3);
                Near(terrain.WaterHeight(wet.XY), wet.Z, 0.01);
                Check(terrain.WaterHeight(new Vector2d(-900, 0)) == null && terrain.WaterHeight(new Vector2d(-900, 0), 1e4) != null);
                Check(terrain.WaterRange(everywhere).Low <= wet.Z + 0.01);
                using (var rivers = new TerrainStream(new WaterSettings { Terrain = terrain }))
                {
                    Check(rivers.Update(Above(wet.XY, wet.Z + 5)).Patches.Count > 0);
                    Near(rivers.DrawnHeight(wet.XY), wet.Z, 0.5);
                }

                GroundImage image = terrain.Image(new Vector2d(1000, 900));
                Check(image.Bytes.Skip(8).Take(4).SequenceEqual("WEBP".Select(letter => (byte)letter)));
                Check(image.Area.Low.X <= 1000 && image.Area.High.X >= 1000 && image.Key.Level == terrain.Tiles(TileLayer.Imagery).Last().Key.Level);
                Check(terrain.Image(new TileKey(image.Key.Level + 1, 2 * image.Key.X, 2 * image.Key.Y)).Key == image.Key);
                Check(terrain.Image(new Vector2d(1e6, 0)) == null && terrain.PolygonAt(new Vector2d(1000, 900)) == null);
            }
        }

        public static void TheFirstReleasesArchivesHavePolygonsAndWarnings()
        {
            using (TalusTerrain terrain = TalusTerrain.Open("local.talus"))
            {
                Check((string)terrain.PolygonAt(new Vector2d(500450, 5200020))["name"] == "Hain");
                Check(terrain.PolygonAt(new Vector2d(500350, 5200035)) == null);
                PolygonNode[] nodes = terrain.PolygonNodes();
                int leaf = nodes[0].Children.Single();
                Check(nodes[leaf].Error == 0 && nodes[leaf].Area.High.X >= 500470 && nodes[leaf].Heights.Low <= 604);
                PolygonVolume pond = terrain.PolygonVolumes(leaf).Single(volume => (string)volume.Attributes["use"] == "pond");
                Near(pond.Origin.X + pond.Indices.Max(i => pond.Positions[i].X), 500110, 0.1);
                Check(terrain.Roads().Length == 0 && terrain.Image(new TileKey()) == null);
            }
            using (TalusTerrain globe = TalusTerrain.Open("globe.talus"))
            {
                Check(globe.IsGlobe && globe.Surface == Surface.Mesh);
                Check(Throws<TalusException>(() => globe.Edits.Revert()).Status == TalusStatus.Failed);
            }
            using (TalusTerrain stale = TalusTerrain.Open("stale.talus"))
                Check(stale.Warnings.Any(warning => warning.Contains("splat")));
            Check(Throws<TalusException>(() => TalusTerrain.Open("Straße.talus")).Message.Contains("Straße.talus"));
        }
    }
}
