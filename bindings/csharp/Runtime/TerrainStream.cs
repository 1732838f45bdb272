using System;
using System.Collections.Generic;

namespace Talus
{
    /// <summary>
    /// Free the tiles that left, upload those that arrived or changed, then draw. The spans are valid
    /// until the stream's next update.
    /// </summary>
    public struct StreamUpdate
    {
        public NativeSpan<TileKey> Left;
        public NativeSpan<TileBuffers> Arrived;
        public NativeSpan<TileBuffers> Changed;
        public LoadFailure[] Failures;
        /// <summary>Mesh tiles to draw, near to far.</summary>
        public NativeSpan<TileKey> Tiles;
        /// <summary>Or patches. Sample (i, j) lies at Origin + Spacing * min((i, j), Quads).</summary>
        public NativeSpan<Patch> Patches;
        public Vector2d Origin, Spacing;
        public Int2 Quads;
        /// <summary>The metres that each lod reaches to.</summary>
        public NativeSpan<double> Ranges;
        public ulong ResidentBytes;
        /// <summary>Tiles that are wanted, have failed, and will be tried again.</summary>
        public int RetryingCount;
        public bool OverBudget;
        /// <summary>Nothing is loading: the same camera will draw the same again, unless a failed tile loads.</summary>
        public bool Settled;
    }

    /// <summary>What to draw each frame, of ground or of water. Use it from one thread at a time.</summary>
    public sealed unsafe class TerrainStream : NativeObject
    {
        readonly Lender lender;

        public TerrainStream(TalusTerrain terrain, StreamSettings settings = null)
        {
            if (terrain == null) throw new ArgumentNullException(nameof(terrain));
            lender = new Lender(this);
            using (var scratch = new Scratch())
            {
                NativeStreamSettings chosen = (settings ?? new StreamSettings()).ToNative(scratch);
                NativeStream stream;
                Native.StreamOpenWith(terrain, &chosen, &stream);
                Id = stream.Id;
            }
            GC.KeepAlive(settings);
        }

        public TerrainStream(WaterSettings water)
        {
            if (water == null) throw new ArgumentNullException(nameof(water));
            lender = new Lender(this);
            using (var scratch = new Scratch())
            {
                NativeWaterSettings chosen = water.ToNative(scratch);
                NativeStream stream;
                Native.StreamOpenWater(&chosen, &stream);
                Id = stream.Id;
            }
            GC.KeepAlive(water);
        }

        /// <summary>Never waits for the disk, and allocates nothing unless a load has failed.</summary>
        public StreamUpdate Update(StreamCamera camera)
        {
            lender.Recall();
            camera.StructSize = Native.Size(sizeof(StreamCamera));
            var update = new NativeUpdate { StructSize = Native.Size(sizeof(NativeUpdate)) };
            Native.StreamUpdateWith(this, &camera, &update);
            var info = new NativeStreamInfo { StructSize = Native.Size(sizeof(NativeStreamInfo)) };
            Native.StreamDescribe(this, &info);
            NativeList arrived, changed, failures;
            Native.StreamArrived(this, sizeof(NativeTileBuffers), &arrived);
            Native.StreamChanged(this, sizeof(NativeTileBuffers), &changed);
            Native.StreamFailures(this, sizeof(NativeFailure), &failures);
            return new StreamUpdate
            {
                Left = lender.Lend(update.Left, update.LeftCount, Layouts.Keys),
                Arrived = lender.Lend(arrived, Layouts.Tiles),
                Changed = lender.Lend(changed, Layouts.Tiles),
                Failures = LoadFailure.Take(failures),
                Tiles = lender.Lend(update.Tiles, update.TileCount, Layouts.Keys),
                Patches = lender.Lend(update.Patches, update.PatchCount, Layouts.Patches),
                Origin = update.Origin,
                Spacing = update.Spacing,
                Quads = update.Quads,
                Ranges = lender.Lend(info.Ranges, info.RangeCount, Layouts.Doubles),
                ResidentBytes = info.ResidentBytes,
                RetryingCount = Native.Count(info.RetryingCount),
                OverBudget = update.OverBudget,
                Settled = update.Settled,
            };
        }

        /// <summary>Says that an arrived tile is uploaded.</summary>
        public void Confirm(TileKey key) => Native.StreamConfirm(this, key);

        /// <summary>Changes between stitching and morphing.</summary>
        public void SetStitch(bool stitch) => Native.StreamSetStitch(this, stitch ? 1 : 0);

        /// <summary>The height as the last update draws it, or null.</summary>
        public double? DrawnHeight(Vector2d point)
        {
            double height;
            Native.StreamHeights(this, &point.X, 1, &height, 1);
            return TalusTerrain.Found(height);
        }

        public void DrawnHeights(Vector2d[] points, double[] heights, int count = -1)
        {
            fixed (Vector2d* questions = points)
            fixed (double* answers = heights)
                Native.StreamHeights(this, (double*)questions, Native.Count(points, count), answers, Native.Length(heights));
        }

        /// <summary>Where each vertex of one of the last update's patches is drawn, southern row first.</summary>
        public void Vertices(int patch, Vector3d[] positions)
        {
            fixed (Vector3d* first = positions) Native.StreamVertices(this, patch, (double*)first, Native.Length(positions));
        }

        /// <summary>Fills a list with the triangles that close the gap to a neighbour, three corners each.</summary>
        public void Seam(TerrainStream neighbour, List<Vector3d> corners)
        {
            if (neighbour == null) throw new ArgumentNullException(nameof(neighbour));
            NativeList list;
            Native.StreamSeam(this, neighbour, &list);
            list.Count = Native.Size(Native.Count(list.Count) / 3);
            Native.Take(list, Layouts.Vectors, corners);
        }

        /// <summary>Fixed vertex buffers of at most so many vertices a side. Update once before.</summary>
        public VertexBlock[] VertexBlocks(int limit)
        {
            NativeList list;
            Native.StreamVertexBlocks(this, limit, sizeof(VertexBlock), &list);
            return Native.Take(list, Layouts.VertexBlocks);
        }

        /// <summary>Writes a patch's stitched indices into its block, and returns how many there are.</summary>
        public int BlockIndices(int limit, int patch, out int block, int[] indices)
        {
            UIntPtr which, count;
            fixed (int* first = indices)
                Native.StreamBlockIndices(this, limit, patch, &which, (uint*)first, Native.Length(indices), &count);
            block = Native.Count(which);
            return Native.Count(count);
        }

        internal override void Close(ulong handle)
        {
            lender.Recall();
            Native.StreamClose(new NativeStream { Id = handle });
        }
    }
}
