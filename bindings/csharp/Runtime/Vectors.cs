using System;
using System.Runtime.InteropServices;

namespace Talus
{
    /// <summary>A point: metres east and north, or longitude and latitude on the globe.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Vector2d
    {
        public double X, Y;

        public Vector2d(double x, double y)
        {
            X = x;
            Y = y;
        }

        public override string ToString() => FormattableString.Invariant($"({X}, {Y})");
    }

    /// <summary>X is east, Y north and Z up, or the three are ECEF on the globe.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public partial struct Vector3d
    {
        public double X, Y, Z;

        public Vector3d(double x, double y, double z)
        {
            X = x;
            Y = y;
            Z = z;
        }

        public Vector2d XY => new Vector2d(X, Y);

        public static Vector3d operator +(Vector3d a, Vector3d b) => new Vector3d(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
        public static Vector3d operator -(Vector3d a, Vector3d b) => new Vector3d(a.X - b.X, a.Y - b.Y, a.Z - b.Z);
        public static Vector3d operator *(Vector3d a, double k) => new Vector3d(a.X * k, a.Y * k, a.Z * k);

        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }

    /// <summary>A vertex's position or normal.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Float3
    {
        public float X, Y, Z;

        public static implicit operator Vector3d(Float3 v) => new Vector3d(v.X, v.Y, v.Z);
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Int2
    {
        public int X, Y;

        public Int2(int x, int y)
        {
            X = x;
            Y = y;
        }

        public override string ToString() => FormattableString.Invariant($"({X}, {Y})");
    }

    /// <summary>A matrix that multiplies column vectors.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct Matrix4d
    {
        fixed double cells[16];

        public double this[int row, int column]
        {
            get
            {
                fixed (double* all = cells) return all[Cell(row, column)];
            }
            set
            {
                fixed (double* all = cells) all[Cell(row, column)] = value;
            }
        }

        static int Cell(int row, int column)
        {
            if ((uint)row > 3 || (uint)column > 3) throw new IndexOutOfRangeException();
            return 4 * column + row;
        }
    }

    /// <summary>The address of a tile. Level 0 is the coarsest; X counts east and Y north.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct TileKey : IEquatable<TileKey>
    {
        const int MostLevel = 28, Mask = (1 << 29) - 1;

        public readonly long Packed;

        public TileKey(long packed) => Packed = packed;

        public TileKey(int level, int x, int y)
        {
            if ((uint)level > MostLevel) throw new ArgumentOutOfRangeException(nameof(level));
            if ((uint)x > Mask || (uint)y > Mask) throw new ArgumentOutOfRangeException((uint)x > Mask ? nameof(x) : nameof(y));
            Packed = (long)level << 58 | (long)x << 29 | (uint)y;
        }

        public int Level => (int)(Packed >> 58);
        public int X => (int)(Packed >> 29 & Mask);
        public int Y => (int)(Packed & Mask);

        public static bool operator ==(TileKey a, TileKey b) => a.Packed == b.Packed;
        public static bool operator !=(TileKey a, TileKey b) => a.Packed != b.Packed;

        public bool Equals(TileKey other) => this == other;
        public override bool Equals(object other) => other is TileKey && this == (TileKey)other;
        public override int GetHashCode() => unchecked((X * 92821 + Y) * 31 + Level);
        public override string ToString() => FormattableString.Invariant($"{Level}/{X}/{Y}");
    }
}
