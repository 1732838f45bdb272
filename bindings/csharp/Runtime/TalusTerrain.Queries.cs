using System;
using System.Collections.Generic;

namespace Talus
{
    // Questions about the finest ground. None allocates, and each may wait for the disk. A batch uses
    // the first `count` questions, or all of them, and is much faster than asking one at a time.
    public sealed unsafe partial class TalusTerrain
    {
        /// <summary>Null where there is no ground.</summary>
        public double? Height(Vector2d point)
        {
            double height;
            Native.TerrainHeights(this, &point.X, 1, &height, 1);
            return Found(height);
        }

        /// <summary>NaN where there is no ground.</summary>
        public void Heights(Vector2d[] points, double[] heights, int count = -1)
        {
            fixed (Vector2d* questions = points)
            fixed (double* answers = heights)
                Native.TerrainHeights(this, (double*)questions, Native.Count(points, count), answers, Native.Length(heights));
        }

        /// <summary>Blends a quad's four samples, ignoring its diagonal.</summary>
        public double? BilinearHeight(Vector2d point)
        {
            double height;
            Native.TerrainBilinearHeights(this, &point.X, 1, &height, 1);
            return Found(height);
        }

        public void BilinearHeights(Vector2d[] points, double[] heights, int count = -1)
        {
            fixed (Vector2d* questions = points)
            fixed (double* answers = heights)
                Native.TerrainBilinearHeights(this, (double*)questions, Native.Count(points, count), answers, Native.Length(heights));
        }

        public bool TryGround(Vector2d point, out GroundPoint ground)
        {
            fixed (GroundPoint* answer = &ground) Native.TerrainGrounds(this, &point.X, 1, answer, 1);
            return ground.IsGround;
        }

        public void Grounds(Vector2d[] points, GroundPoint[] grounds, int count = -1)
        {
            fixed (Vector2d* questions = points)
            fixed (GroundPoint* answers = grounds)
                Native.TerrainGrounds(this, (double*)questions, Native.Count(points, count), answers, Native.Length(grounds));
        }

        public bool RayCast(GroundRay ray, out GroundHit hit)
        {
            fixed (GroundHit* answer = &hit) Native.TerrainRayHits(this, &ray, 1, answer, sizeof(GroundHit), 1);
            return hit.IsHit;
        }

        public void RayCasts(GroundRay[] rays, GroundHit[] hits, int count = -1)
        {
            fixed (GroundRay* questions = rays)
            fixed (GroundHit* answers = hits)
                Native.TerrainRayHits(this, questions, Native.Count(rays, count), answers, sizeof(GroundHit), Native.Length(hits));
        }

        /// <summary>Only the distances, with NaN for a miss.</summary>
        public void RayCasts(GroundRay[] rays, double[] distances, int count = -1)
        {
            fixed (GroundRay* questions = rays)
            fixed (double* answers = distances)
                Native.TerrainRayCasts(this, questions, Native.Count(rays, count), answers, Native.Length(distances));
        }

        /// <summary>Whether no ground lies between two places. They may lie on the ground.</summary>
        public bool LineOfSight(Vector3d from, Vector3d to)
        {
            byte clear;
            Native.TerrainLinesOfSight(this, &from.X, &to.X, 1, &clear, 1);
            return clear != 0;
        }

        public void LinesOfSight(Vector3d[] from, Vector3d[] to, bool[] clear, int count = -1)
        {
            count = Native.Count(to, Native.Count(from, count));
            fixed (Vector3d* starts = from, ends = to)
            fixed (bool* answers = clear)
                Native.TerrainLinesOfSight(this, (double*)starts, (double*)ends, count, (byte*)answers, Native.Length(clear));
        }

        /// <summary>The lowest and highest ground, at the finest level or at any from a coarser one.</summary>
        public HeightRange HeightRange(GroundArea area, int coarsestLevel = -1)
        {
            HeightRange range;
            Native.TerrainHeightRange(this, &area, coarsestLevel, &range);
            return range;
        }

        /// <summary>The share of each of Materials, from 0 to 1, or NaN where there is no ground.</summary>
        public void PaintWeights(Vector2d point, float[] weights)
        {
            fixed (float* answers = weights) Native.TerrainPaintWeights(this, &point.X, 1, answers, Native.Length(weights));
        }

        /// <summary>The shares for each point in turn.</summary>
        public void PaintWeights(Vector2d[] points, float[] weights, int count = -1)
        {
            fixed (Vector2d* questions = points)
            fixed (float* answers = weights)
                Native.TerrainPaintWeights(this, (double*)questions, Native.Count(points, count), answers, Native.Length(weights));
        }

        /// <summary>The height of the world's nearest water within so many metres, or null.</summary>
        public double? WaterHeight(Vector2d point, double reach = 0)
        {
            double height;
            Native.TerrainWaterHeights(this, &point.X, 1, reach, &height, 1);
            return Found(height);
        }

        public void WaterHeights(Vector2d[] points, double[] heights, double reach = 0, int count = -1)
        {
            fixed (Vector2d* questions = points)
            fixed (double* answers = heights)
                Native.TerrainWaterHeights(this, (double*)questions, Native.Count(points, count), reach, answers, Native.Length(heights));
        }

        public HeightRange WaterRange(GroundArea area)
        {
            HeightRange range;
            Native.TerrainWaterRange(this, &area, &range);
            return range;
        }

        internal static double? Found(double height) => double.IsNaN(height) ? (double?)null : height;
    }

    /// <summary>Terrains that stand side by side. It does not dispose them.</summary>
    public sealed unsafe class TerrainGroup
    {
        readonly TalusTerrain[] terrains;
        readonly NativeTerrain[] handles;

        public TerrainGroup(params TalusTerrain[] terrains)
        {
            this.terrains = (TalusTerrain[])terrains.Clone();
            handles = Array.ConvertAll(terrains, terrain => new NativeTerrain { Id = terrain.Id });
        }

        public IReadOnlyList<TalusTerrain> Terrains => terrains;

        /// <summary>The one with the highest ground at a point, or null.</summary>
        public TalusTerrain At(Vector2d point)
        {
            int which;
            fixed (NativeTerrain* all = handles) Native.TerrainsAt(all, handles.Length, &point.X, 1, &which, 1);
            GC.KeepAlive(this);
            return which < 0 ? null : terrains[which];
        }

        /// <summary>The nearest hit on any of them. Its Terrain is a position in Terrains.</summary>
        public bool RayCast(GroundRay ray, out GroundHit hit)
        {
            fixed (NativeTerrain* all = handles)
            fixed (GroundHit* answer = &hit)
                Native.TerrainsRayHits(all, handles.Length, &ray, 1, answer, sizeof(GroundHit), 1);
            GC.KeepAlive(this);
            return hit.IsHit;
        }

        public void RayCasts(GroundRay[] rays, GroundHit[] hits, int count = -1)
        {
            fixed (NativeTerrain* all = handles)
            fixed (GroundRay* questions = rays)
            fixed (GroundHit* answers = hits)
                Native.TerrainsRayHits(all, handles.Length, questions, Native.Count(rays, count), answers, sizeof(GroundHit), Native.Length(hits));
            GC.KeepAlive(this);
        }
    }
}
