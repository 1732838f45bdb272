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
        /// <summary>Raised, on any thread, with an exception that one of your callbacks threw.</summary>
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

        internal static void Report(Exception error)
        {
            try
            {
                CallbackFailed?.Invoke(error);
            }
            catch (Exception)
            {
                // The caller is C, and there is nobody left to tell.
            }
        }
    }
}
