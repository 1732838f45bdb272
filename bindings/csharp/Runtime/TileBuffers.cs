using System;

namespace Talus
{
    /// <summary>A tile to upload. The arrays of the other kind of surface are empty.</summary>
    public unsafe struct TileBuffers
    {
        /// <summary>Texels along each side of a heightfield's tile.</summary>
        public const int Side = 257;
        internal const int Texels = Side * Side;

        readonly NativeTileBuffers raw;
        readonly Lease lease;

        internal TileBuffers(NativeTileBuffers raw, Lease lease)
        {
            this.raw = raw;
            this.lease = lease;
        }

        public TileKey Key => raw.Tile.Key;

        /// <summary>Metres above the terrain's offset, southern row first, with NaN for holes.</summary>
        public NativeSpan<float> Heights => new NativeSpan<float>(raw.Tile.Heights, Texels, Layouts.Floats, lease);
        /// <summary>Four for each texel, where 127 is 1.</summary>
        public NativeSpan<sbyte> NormalMap => new NativeSpan<sbyte>(raw.Tile.NormalMap, 4 * Texels, Layouts.SignedBytes, lease);
        /// <summary>Texel t is sample min(First + t * Stride, quads).</summary>
        public Int2 First => raw.First;
        public int Stride => raw.Stride;
        /// <summary>The texels to upload. After an edit, they hold all that differs from the tile before.</summary>
        public SampleBox ChangedTexels => new SampleBox(raw.ChangedFirst, raw.ChangedSize);
        public int SplatmapCount => Native.Count(raw.SplatmapCount);

        public Vector3d Origin => raw.Tile.Origin;
        /// <summary>Metres from Origin.</summary>
        public NativeSpan<Float3> Positions => new NativeSpan<Float3>(raw.Tile.Positions, VertexCount, Layouts.Float3s, lease);
        public NativeSpan<Float3> Normals => new NativeSpan<Float3>(raw.Tile.Normals, VertexCount, Layouts.Float3s, lease);
        /// <summary>For each vertex, if the tile has any.</summary>
        public NativeSpan<ushort> Materials => new NativeSpan<ushort>(raw.Tile.Materials, VertexCount, Layouts.Shorts, lease);
        /// <summary>Counter-clockwise from above: first the surface, then its skirts.</summary>
        public NativeSpan<int> Indices => new NativeSpan<int>(raw.Tile.Indices, Native.Count(raw.Tile.IndexCount), Layouts.Ints, lease);
        public int SurfaceIndexCount => Native.Count(raw.SurfaceIndexCount);

        int VertexCount => Native.Count(raw.Tile.VertexCount);

        /// <summary>A material's weights, or none if it is absent here. At each texel they sum to 255.</summary>
        public NativeSpan<byte> Splatmap(int material)
        {
            if ((uint)material >= SplatmapCount) throw new ArgumentOutOfRangeException(nameof(material));
            lease.Check();
            return new NativeSpan<byte>(raw.Splatmaps[material], Texels, Layouts.Bytes, lease);
        }
    }
}
