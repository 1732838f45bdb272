using System;

namespace Talus
{
    /// <summary>How a heightfield or water is divided into patches. Zero means the default.</summary>
    public struct PatchSettings
    {
        /// <summary>Quads along a patch: a power of two from 4 to 128, and 32 by default.</summary>
        public int Quads;
        /// <summary>No vertex morphs: draw with PatchIndices for each patch's CoarserEdges.</summary>
        public bool Stitch;
        /// <summary>How far through each lod's distances morphing starts; 0.66 by default.</summary>
        public double MorphStart;
        /// <summary>The metres out to which each lod is used, in place of the camera's LodFactor.</summary>
        public double[] Ranges;
    }

    public sealed class StreamSettings : LoadSettings
    {
        /// <summary>192 MiB by default.</summary>
        public ulong BudgetBytes { get; set; }
        /// <summary>Gives tiles' vectors as (x, z, -y), as Godot has them. Cameras and queries stay z-up.</summary>
        public bool YUp { get; set; }
        /// <summary>An arrived tile is not drawn until it is confirmed.</summary>
        public bool AwaitConfirmation { get; set; }
        /// <summary>An edited tile is listed as changed. Otherwise it leaves and arrives again.</summary>
        public bool ChangeInPlace { get; set; }
        public bool Splatmaps { get; set; }
        public bool NormalMaps { get; set; } = true;
        public PatchSettings Patches { get; set; }
        /// <summary>Heightfields beside this one. Edges whose samples coincide meet if each lists all the others.</summary>
        public TalusTerrain[] Neighbours { get; set; }

        internal unsafe NativeStreamSettings ToNative(Scratch scratch)
        {
            ulong[] neighbours = Array.ConvertAll(Neighbours ?? new TalusTerrain[0], terrain => terrain.Id);
            return new NativeStreamSettings
            {
                StructSize = Native.Size(sizeof(NativeStreamSettings)),
                BudgetBytes = BudgetBytes,
                ArrivalsPerUpdate = ArrivalsPerUpdate,
                PatchQuads = Patches.Quads,
                YUp = YUp,
                AwaitConfirmation = AwaitConfirmation,
                ChangeInPlace = ChangeInPlace,
                Splatmaps = Splatmaps,
                NoNormalMaps = !NormalMaps,
                Stitch = Patches.Stitch,
                MorphStart = Patches.MorphStart,
                Ranges = (double*)scratch.Pin(Patches.Ranges),
                RangeCount = Native.Size(Patches.Ranges?.Length ?? 0),
                Neighbours = (NativeTerrain*)scratch.Pin(neighbours),
                NeighbourCount = Native.Size(neighbours.Length),
                Executor = NativeExecutor,
                FirstRetryDelay = FirstRetryDelay,
                LongestRetryDelay = LongestRetryDelay,
                MostTries = MostTries,
            };
        }
    }

    /// <summary>Water to draw as patches. It follows the eye, and has no tiles.</summary>
    public sealed class WaterSettings
    {
        /// <summary>If set, there is water only where this terrain's world has it, and Level adds to that.</summary>
        public TalusTerrain Terrain { get; set; }
        /// <summary>The height of still water.</summary>
        public double Level { get; set; }
        /// <summary>The most that waves rise above it or fall below it.</summary>
        public double WaveHeight { get; set; }
        /// <summary>Metres between the finest vertices; 1 by default.</summary>
        public double Spacing { get; set; }
        /// <summary>Metres from the eye in each direction; 20,000 by default.</summary>
        public double Reach { get; set; }
        public PatchSettings Patches { get; set; }
        /// <summary>Your shader's wave at a point, for drawn heights. It must not call the stream.</summary>
        public Func<Vector2d, double> Waves { get; set; }

        internal unsafe NativeWaterSettings ToNative(Scratch scratch) => new NativeWaterSettings
        {
            StructSize = Native.Size(sizeof(NativeWaterSettings)),
            Terrain = new NativeTerrain { Id = Terrain?.Id ?? 0 },
            Level = Level,
            WaveHeight = WaveHeight,
            Spacing = Spacing,
            Reach = Reach,
            PatchQuads = Patches.Quads,
            Stitch = Patches.Stitch,
            MorphStart = Patches.MorphStart,
            Ranges = (double*)scratch.Pin(Patches.Ranges),
            RangeCount = Native.Size(Patches.Ranges?.Length ?? 0),
            Waves = Waves == null ? IntPtr.Zero : Callbacks.Waves,
            Release = Callbacks.Release,
            User = Callbacks.User(Waves),
        };
    }
}
