// Stand-ins for the few types of Unity and Godot that the bindings name.
using System;
using System.Linq;

namespace AOT
{
    sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) { }
    }
}

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
    }

    static class Debug
    {
        public static void LogException(Exception error) { }
    }
}

namespace Godot
{
    public struct Vector3
    {
        public float X, Y, Z;

        public Vector3(float x, float y, float z) { X = x; Y = y; Z = z; }
    }

    static class GD
    {
        public static void PushError(string message) { }
    }
}

namespace Talus.Tests
{
    static class Engines
    {
        static readonly Vector3d Origin = new Vector3d(500000, 5200000, 600);

        static string InTheEngine(Vector3d place)
        {
#if GODOT
            Godot.Vector3 v = place.ToGodot(Origin);
            return Vector3d.FromGodot(v, Origin).Equals(place) ? FormattableString.Invariant($"{v.X},{v.Y},{v.Z}") : "lost";
#else
            UnityEngine.Vector3 v = place.ToUnity(Origin);
            return Vector3d.FromUnity(v, Origin).Equals(place) ? FormattableString.Invariant($"{v.x},{v.y},{v.z}") : "lost";
#endif
        }

        /// <summary>Prints east, north and up, and then the corners of two triangles of flat ground.</summary>
        static void Main()
        {
            Vector3d[] axes = { new Vector3d(1, 0, 0), new Vector3d(0, 1, 0), new Vector3d(0, 0, 1) };
            var options = new TerrainOptions { Offset = Origin };
            using (TalusTerrain flat = TalusTerrain.FromHeights(new float[4], new Int2(2, 2), new Vector2d(1, 1), null, options))
            using (Owned<CollisionPiece> owned = flat.CollisionMesh(GroundArea.Around(Origin.XY, 2)))
            {
                CollisionPiece piece = owned.Value;
                int[] indices = piece.Indices.ToArray();
                TalusRuntime.ReverseTriangles(indices);
                var places = axes.Select(axis => Origin + axis).Concat(indices.Select(i => piece.MeshOrigin + piece.Positions[i]));
                Console.WriteLine(string.Join(" ", places.Select(InTheEngine)));
            }
        }
    }
}
