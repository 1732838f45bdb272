using System.Collections.Generic;

namespace Talus
{
    // The other layers. All may wait for the disk, and are empty where the terrain lacks them.
    public sealed unsafe partial class TalusTerrain
    {
        /// <summary>One for each material. With mostLayers, built-in layers stand in for others.</summary>
        public Splatmap[] Splatmaps(TileKey key, int mostLayers = 0)
        {
            NativeList list;
            Native.TerrainSplatmaps(this, key, mostLayers, sizeof(NativeSplatmap), &list);
            return Native.Take(list, sizeof(NativeSplatmap), at => new Splatmap((NativeSplatmap*)at));
        }

        public InstanceKind[] InstanceKinds()
        {
            NativeList list;
            Native.TerrainInstanceKinds(this, sizeof(NativeInstanceKind), &list);
            return Native.Take(list, sizeof(NativeInstanceKind), at => new InstanceKind((NativeInstanceKind*)at));
        }

        /// <summary>Fills a list with the instances whose feet are in an area, sorted by kind.</summary>
        public void Instances(GroundArea area, List<Instance> instances)
        {
            NativeList list;
            Native.TerrainInstancesIn(this, &area, sizeof(Instance), &list);
            Native.Take(list, Layouts.Instances, instances);
        }

        /// <summary>The same for one of Tiles(TileLayer.Instances).</summary>
        public void Instances(TileKey key, List<Instance> instances)
        {
            NativeList list;
            Native.TerrainInstancesOf(this, key, sizeof(Instance), &list);
            Native.Take(list, Layouts.Instances, instances);
        }

        public WorldMaterial[] WorldMaterials()
        {
            NativeList list;
            Native.TerrainWorldMaterials(this, sizeof(NativeWorldMaterial), &list);
            return Native.Take(list, sizeof(NativeWorldMaterial), at => new WorldMaterial((NativeWorldMaterial*)at));
        }

        /// <summary>The roads, water and buildings of one of Tiles(TileLayer.World).</summary>
        public WorldMesh[] WorldMeshes(TileKey key)
        {
            NativeList list;
            Native.TerrainWorldMeshes(this, key, sizeof(NativeWorldMesh), &list);
            return Native.Take(list, sizeof(NativeWorldMesh), at => new WorldMesh((NativeWorldMesh*)at));
        }

        /// <summary>The whole road graph, or the roads that start in one tile.</summary>
        public Road[] Roads(TileKey? key = null)
        {
            NativeList list;
            Native.TerrainRoads(this, key ?? new TileKey(-1), sizeof(NativeRoad), &list);
            return Native.Take(list, sizeof(NativeRoad), at => new Road((NativeRoad*)at));
        }

        /// <summary>The picture of a tile or of its nearest ancestor, or null.</summary>
        public GroundImage Image(TileKey key)
        {
            NativeList list;
            Native.TerrainImage(this, key, sizeof(NativeImage), &list);
            return GroundImage.Take(list);
        }

        /// <summary>The finest picture of a point, up to a level, or null.</summary>
        public GroundImage Image(Vector2d point, int level = int.MaxValue)
        {
            NativeList list;
            Native.TerrainImageAt(this, &point.X, level, sizeof(NativeImage), &list);
            return GroundImage.Take(list);
        }

        /// <summary>The properties of the smallest polygon at a point, or null.</summary>
        public IReadOnlyDictionary<string, object> PolygonAt(Vector2d point)
        {
            int found;
            NativeList list;
            Native.TerrainPolygonAt(this, &point.X, &found, &list);
            try
            {
                return found == 0 ? null : Properties.Of((NativeAttribute*)list.Items, list.Count);
            }
            finally
            {
                Native.ListFree(&list);
            }
        }

        /// <summary>The tree of polygon tiles, with the root first.</summary>
        public PolygonNode[] PolygonNodes()
        {
            NativeList list;
            Native.TerrainPolygonNodes(this, sizeof(NativePolygonNode), &list);
            return Native.Take(list, sizeof(NativePolygonNode), at => new PolygonNode((NativePolygonNode*)at));
        }

        public PolygonVolume[] PolygonVolumes(int node)
        {
            NativeList list;
            Native.TerrainPolygonVolumes(this, node, sizeof(NativePolygonVolume), &list);
            Float3[] shared = null;
            return Native.Take(list, sizeof(NativePolygonVolume), at =>
            {
                var item = (NativePolygonVolume*)at;
                shared = shared ?? Native.Copy(item->Positions, item->VertexCount, Layouts.Float3s);
                return new PolygonVolume(item, shared);
            });
        }

        /// <summary>A line for each unbroken stretch, within so many metres of the ground.</summary>
        public Draped[] DrapeLine(Vector2d[] path, double tolerance = 0.02)
        {
            NativeList list;
            fixed (Vector2d* points = path)
                Native.TerrainDrapeLine(this, (double*)points, Native.Length(path), tolerance, sizeof(NativeDraped), &list);
            return Draped.Take(list);
        }

        /// <summary>A strip along a line, or null if it meets no ground.</summary>
        public Draped DrapeRibbon(Vector2d[] path, double width)
        {
            NativeList list;
            fixed (Vector2d* points = path)
                Native.TerrainDrapeRibbon(this, (double*)points, Native.Length(path), width, sizeof(NativeDraped), &list);
            return list.Id == 0 ? null : Draped.Take(list)[0];
        }

        /// <summary>The ground under triangles of three corners each, or null if there is none.</summary>
        public Draped DrapeTriangles(Vector2d[] corners)
        {
            NativeList list;
            fixed (Vector2d* points = corners)
                Native.TerrainDrapeTriangles(this, (double*)points, Native.Length(corners), sizeof(NativeDraped), &list);
            return list.Id == 0 ? null : Draped.Take(list)[0];
        }
    }
}
