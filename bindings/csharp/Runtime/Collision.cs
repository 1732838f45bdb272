using System;

namespace Talus
{
    /// <summary>The finest ground as a heightfield, triangles, or both. Use the triangles if there are any.</summary>
    public unsafe struct CollisionPiece
    {
        readonly NativeCollision raw;
        readonly Lease lease;

        internal CollisionPiece(NativeCollision raw, Lease lease)
        {
            this.raw = raw;
            this.lease = lease;
        }

        /// <summary>Names the piece within its stream.</summary>
        public TileKey Key => raw.Key;
        public GroundArea Area => raw.Area;

        /// <summary>Sample (x, y) is at HeightsOrigin + (x * Spacing.X, y * Spacing.Y, its height).</summary>
        public Vector3d HeightsOrigin => raw.HeightsOrigin;
        public Vector2d Spacing => raw.Spacing;
        public Int2 Size => raw.Size;
        /// <summary>Southern row first, with NaN for holes. Quads are split from south-west to north-east.</summary>
        public NativeSpan<float> Heights => new NativeSpan<float>(raw.Heights, SampleCount, Layouts.Floats, lease);
        public float Lowest => raw.Lowest;
        public float Highest => raw.Highest;
        public bool HasHoles => raw.HasHoles;
        /// <summary>For each sample, a material or -1. Empty if the terrain has none.</summary>
        public NativeSpan<int> SampleMaterials => new NativeSpan<int>(raw.SampleMaterials, SampleCount, Layouts.Ints, lease);

        public Vector3d MeshOrigin => raw.MeshOrigin;
        /// <summary>Metres from MeshOrigin.</summary>
        public NativeSpan<Float3> Positions => new NativeSpan<Float3>(raw.Positions, Native.Count(raw.VertexCount), Layouts.Float3s, lease);
        /// <summary>Three for each triangle, counter-clockwise from the side that it faces.</summary>
        public NativeSpan<int> Indices => new NativeSpan<int>(raw.Indices, IndexCount, Layouts.Ints, lease);
        /// <summary>For each triangle, a material or -1. Empty if the terrain has none.</summary>
        public NativeSpan<int> TriangleMaterials => new NativeSpan<int>(raw.TriangleMaterials, IndexCount / 3, Layouts.Ints, lease);

        int SampleCount => raw.Size.X * raw.Size.Y;
        int IndexCount => Native.Count(raw.IndexCount);
    }

    public sealed unsafe partial class TalusTerrain
    {
        /// <summary>The samples under an area, or null if it has no ground. A spacing resamples them.</summary>
        public Owned<CollisionPiece> CollisionHeightfield(GroundArea area, double spacing = 0)
        {
            NativeList list;
            Native.TerrainCollisionHeightfield(this, &area, spacing, sizeof(NativeCollision), &list);
            return Owned<CollisionPiece>.From(list, Layouts.Pieces);
        }

        /// <summary>The triangles in an area, or null if it has no ground.</summary>
        public Owned<CollisionPiece> CollisionMesh(GroundArea area)
        {
            NativeList list;
            Native.TerrainCollisionMesh(this, &area, sizeof(NativeCollision), &list);
            return Owned<CollisionPiece>.From(list, Layouts.Pieces);
        }
    }

    public sealed class CollisionSettings : LoadSettings
    {
        /// <summary>The most metres along a piece's side; 64 by default.</summary>
        public double PieceSize { get; set; }
        /// <summary>Gives every piece triangles. Otherwise a heightfield's have them only if they have holes.</summary>
        public bool AlwaysMesh { get; set; }
    }

    /// <summary>The spans are valid until the stream's next update.</summary>
    public struct CollisionUpdate
    {
        public NativeSpan<TileKey> Left;
        public NativeSpan<CollisionPiece> Arrived;
        /// <summary>Each replaces the piece with its key, which an edit has touched.</summary>
        public NativeSpan<CollisionPiece> Changed;
        public LoadFailure[] Failures;
        public ulong ResidentBytes;
        /// <summary>Pieces that are near a focus, have failed, and will be tried again.</summary>
        public int RetryingCount;
        /// <summary>Every piece near a focus is up to date, or has failed.</summary>
        public bool Settled;
    }

    /// <summary>Keeps collision loaded round chosen points. Use it from one thread at a time.</summary>
    public sealed unsafe class CollisionStream : NativeObject
    {
        readonly Lender lender;

        public CollisionStream(TalusTerrain terrain, CollisionSettings settings = null)
        {
            if (terrain == null) throw new ArgumentNullException(nameof(terrain));
            lender = new Lender(this);
            settings = settings ?? new CollisionSettings();
            var chosen = new NativeCollisionSettings
            {
                StructSize = Native.Size(sizeof(NativeCollisionSettings)),
                Executor = settings.NativeExecutor,
                PieceSize = settings.PieceSize,
                AlwaysMesh = settings.AlwaysMesh,
                ArrivalsPerUpdate = settings.ArrivalsPerUpdate,
                FirstRetryDelay = settings.FirstRetryDelay,
                LongestRetryDelay = settings.LongestRetryDelay,
                MostTries = settings.MostTries,
            };
            NativeCollisionStream stream;
            Native.CollisionStreamOpen(terrain, &chosen, &stream);
            Id = stream.Id;
            GC.KeepAlive(settings);
        }

        /// <summary>Never waits for the disk, and allocates nothing unless a load has failed.</summary>
        public CollisionUpdate Update(CollisionFocus focus) => Update(&focus, 1);

        /// <summary>Uses the first so many foci, or all of them.</summary>
        public CollisionUpdate Update(CollisionFocus[] foci, int count = -1)
        {
            fixed (CollisionFocus* first = foci) return Update(first, Native.Count(foci, count));
        }

        /// <summary>Whether all the ground within a focus has arrived. Hold a body still until it has.</summary>
        public bool IsReady(CollisionFocus focus)
        {
            int ready;
            Native.CollisionStreamReady(this, &focus, sizeof(CollisionFocus), &ready);
            return ready != 0;
        }

        internal override void Close(ulong handle)
        {
            lender.Recall();
            Native.CollisionStreamClose(new NativeCollisionStream { Id = handle });
        }

        CollisionUpdate Update(CollisionFocus* foci, int count)
        {
            lender.Recall();
            var update = new NativeCollisionUpdate { StructSize = Native.Size(sizeof(NativeCollisionUpdate)) };
            Native.CollisionStreamUpdate(this, foci, sizeof(CollisionFocus), count, &update);
            NativeList arrived, changed, failures;
            Native.CollisionStreamArrived(this, sizeof(NativeCollision), &arrived);
            Native.CollisionStreamChanged(this, sizeof(NativeCollision), &changed);
            Native.CollisionStreamFailures(this, sizeof(NativeFailure), &failures);
            return new CollisionUpdate
            {
                Left = lender.Lend(update.Left, update.LeftCount, Layouts.Keys),
                Arrived = lender.Lend(arrived, Layouts.Pieces),
                Changed = lender.Lend(changed, Layouts.Pieces),
                Failures = LoadFailure.Take(failures),
                ResidentBytes = update.ResidentBytes,
                RetryingCount = Native.Count(update.RetryingCount),
                Settled = update.Settled,
            };
        }
    }
}
