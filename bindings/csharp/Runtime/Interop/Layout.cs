using System;

namespace Talus
{
    /// <summary>How to read a T from native memory. C# 7 has no pointers to generic types.</summary>
    internal sealed class Layout<T>
    {
        public readonly int Size;
        public readonly Func<IntPtr, Lease, T> Read;
        /// <summary>Whether a T has the very bytes of the native item.</summary>
        public readonly bool IsPlain;

        public Layout(int size, Func<IntPtr, Lease, T> read, bool isPlain = true)
        {
            Size = size;
            Read = read;
            IsPlain = isPlain;
        }
    }

    internal static unsafe class Layouts
    {
        public static readonly Layout<byte> Bytes = new Layout<byte>(1, (at, _) => *(byte*)at);
        public static readonly Layout<sbyte> SignedBytes = new Layout<sbyte>(1, (at, _) => *(sbyte*)at);
        public static readonly Layout<ushort> Shorts = new Layout<ushort>(2, (at, _) => *(ushort*)at);
        // No index reaches 2^31, and both engines take them signed.
        public static readonly Layout<int> Ints = new Layout<int>(4, (at, _) => *(int*)at);
        public static readonly Layout<float> Floats = new Layout<float>(4, (at, _) => *(float*)at);
        public static readonly Layout<double> Doubles = new Layout<double>(8, (at, _) => *(double*)at);
        public static readonly Layout<TileKey> Keys = new Layout<TileKey>(8, (at, _) => *(TileKey*)at);
        public static readonly Layout<Float3> Float3s = new Layout<Float3>(12, (at, _) => *(Float3*)at);
        public static readonly Layout<Vector3d> Vectors = new Layout<Vector3d>(24, (at, _) => *(Vector3d*)at);

        public static readonly Layout<EditedArea> EditedAreas =
            new Layout<EditedArea>(sizeof(EditedArea), (at, _) => *(EditedArea*)at);
        public static readonly Layout<Instance> Instances =
            new Layout<Instance>(sizeof(Instance), (at, _) => *(Instance*)at);
        public static readonly Layout<Patch> Patches = new Layout<Patch>(sizeof(Patch), (at, _) => *(Patch*)at);
        public static readonly Layout<TileEntry> TileEntries =
            new Layout<TileEntry>(sizeof(TileEntry), (at, _) => *(TileEntry*)at);
        public static readonly Layout<VertexBlock> VertexBlocks =
            new Layout<VertexBlock>(sizeof(VertexBlock), (at, _) => *(VertexBlock*)at);

        public static readonly Layout<CollisionPiece> Pieces = new Layout<CollisionPiece>(
            sizeof(NativeCollision), (at, lease) => new CollisionPiece(*(NativeCollision*)at, lease), false);
        public static readonly Layout<TileBuffers> Tiles = new Layout<TileBuffers>(
            sizeof(NativeTileBuffers), (at, lease) => new TileBuffers(*(NativeTileBuffers*)at, lease), false);
    }
}
