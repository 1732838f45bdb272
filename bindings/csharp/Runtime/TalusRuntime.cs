using System;

namespace Talus
{
    /// <summary>A failure in the library. The message names the cause, and what to do.</summary>
    public sealed class TalusException : Exception
    {
        internal TalusException(TalusStatus status, string message) : base(message) => Status = status;

        public TalusStatus Status { get; }
    }

    public static unsafe class TalusRuntime
    {
        /// <summary>Raised, on any thread, with an exception that one of your callbacks threw. With no handler, it is logged.</summary>
        public static event Action<Exception> CallbackFailed;

        /// <summary>The native library's, as in "0.1.0".</summary>
        public static string Version => Native.Text(Native.talus_version());

        /// <summary>From longitude and latitude in degrees, and metres above WGS 84.</summary>
        public static Vector3d ToEcef(Vector3d position)
        {
            Native.ToEcef(&position.X, 1, &position.X, 1);
            return position;
        }

        public static Vector3d FromEcef(Vector3d position)
        {
            Native.FromEcef(&position.X, 1, &position.X, 1);
            return position;
        }

        /// <summary>
        /// A patch's triangles, counter-clockwise from above. Vertex (x, y) is number
        /// y * (patchQuads + 1) + x. A renderer that morphs needs only those for no coarser edges.
        /// </summary>
        public static ushort[] PatchIndices(int patchQuads = 32, int coarserEdges = 0)
        {
            NativeList list;
            Native.PatchIndices(patchQuads, coarserEdges, &list);
            return Native.Take(list, Layouts.Shorts);
        }

        /// <summary>
        /// Makes triangles clockwise, as Unity and Godot both want them. It takes the first so many
        /// indices, or all of them.
        /// </summary>
        public static void ReverseTriangles<T>(T[] indices, int count = -1)
        {
            count = Native.Count(indices, count);
            if (count % 3 != 0) throw new ArgumentException("Triangles need three indices each.", nameof(indices));
            for (int i = 0; i < count; i += 3)
            {
                T second = indices[i + 1];
                indices[i + 1] = indices[i + 2];
                indices[i + 2] = second;
            }
        }

        internal static void Report(Exception error)
        {
            try
            {
                (CallbackFailed ?? Log)(error);
            }
            catch (Exception)
            {
                // The caller is C, and there is nobody left to tell.
            }
        }

        static void Log(Exception error)
        {
#if UNITY_5_3_OR_NEWER
            UnityEngine.Debug.LogException(error);
#elif GODOT
            Godot.GD.PushError(error.ToString());
#else
            Console.Error.WriteLine(error);
#endif
        }
    }
}
