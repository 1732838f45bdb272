// Both engines have y up. Each conversion takes the place that the engine's own origin stands for,
// since a float cannot hold map coordinates. Leave that out for a direction.
// Neither changes how a triangle looks from above, so both need TalusRuntime.ReverseTriangles.
namespace Talus
{
    public partial struct Vector3d
    {
#if UNITY_5_3_OR_NEWER
        /// <summary>Unity's z is north.</summary>
        public UnityEngine.Vector3 ToUnity(Vector3d origin = default(Vector3d)) =>
            new UnityEngine.Vector3((float)(X - origin.X), (float)(Z - origin.Z), (float)(Y - origin.Y));

        public static Vector3d FromUnity(UnityEngine.Vector3 v, Vector3d origin = default(Vector3d)) =>
            origin + new Vector3d(v.x, v.z, v.y);
#endif
#if GODOT
        /// <summary>Godot's z is south.</summary>
        public Godot.Vector3 ToGodot(Vector3d origin = default(Vector3d)) =>
            new Godot.Vector3((float)(X - origin.X), (float)(Z - origin.Z), (float)(origin.Y - Y));

        public static Vector3d FromGodot(Godot.Vector3 v, Vector3d origin = default(Vector3d)) =>
            origin + new Vector3d(v.X, -v.Z, v.Y);
#endif
    }
}
