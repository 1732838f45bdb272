using System;
using System.Runtime.InteropServices;
#if UNITY_5_3_OR_NEWER
using AOT;
#endif

namespace Talus
{
#if !UNITY_5_3_OR_NEWER
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) { }
    }
#endif

    /// <summary>
    /// What the library calls. IL2CPP allows only static methods that are marked, so the object
    /// comes as a GCHandle. No exception may unwind into C.
    /// </summary>
    internal static unsafe class Callbacks
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate void UserCall(IntPtr user);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate void FetchCall(IntPtr user, IntPtr file, NativeReply reply);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate int ReadCall(IntPtr user, ulong offset, IntPtr into, UIntPtr size);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate void ScheduleCall(IntPtr user, NativeLoad load);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate double WavesCall(IntPtr user, double x, double y);

        // These keep the delegates from the garbage collector.
        static readonly UserCall release = OnRelease, whileWaiting = OnWhileWaiting;
        static readonly FetchCall fetch = OnFetch;
        static readonly ReadCall read = OnRead;
        static readonly ScheduleCall schedule = OnSchedule;
        static readonly WavesCall waves = OnWaves;

        public static IntPtr Release => Marshal.GetFunctionPointerForDelegate(release);
        public static IntPtr WhileWaiting => Marshal.GetFunctionPointerForDelegate(whileWaiting);
        public static IntPtr Fetch => Marshal.GetFunctionPointerForDelegate(fetch);
        public static IntPtr Read => Marshal.GetFunctionPointerForDelegate(read);
        public static IntPtr Schedule => Marshal.GetFunctionPointerForDelegate(schedule);
        public static IntPtr Waves => Marshal.GetFunctionPointerForDelegate(waves);

        /// <summary>Keeps an object alive until the library calls Release.</summary>
        public static void* User(object target) => (void*)GCHandle.ToIntPtr(GCHandle.Alloc(target));

        static T Target<T>(IntPtr user) => (T)GCHandle.FromIntPtr(user).Target;

        [MonoPInvokeCallback(typeof(UserCall))]
        static void OnRelease(IntPtr user)
        {
            try
            {
                (Target<object>(user) as StreamBytes)?.Dispose();
            }
            catch (Exception error)
            {
                TalusRuntime.Report(error);
            }
            GCHandle.FromIntPtr(user).Free();
        }

        [MonoPInvokeCallback(typeof(UserCall))]
        static void OnWhileWaiting(IntPtr user)
        {
            try
            {
                Target<ITileFetcher>(user).WhileWaiting();
            }
            catch (Exception error)
            {
                TalusRuntime.Report(error);
            }
        }

        [MonoPInvokeCallback(typeof(FetchCall))]
        static void OnFetch(IntPtr user, IntPtr file, NativeReply handle)
        {
            var reply = new FetchReply(handle);
            try
            {
                Target<ITileFetcher>(user).Fetch(Native.Text((byte*)file), reply);
            }
            catch (Exception error)
            {
                reply.Failed(error.Message);
            }
        }

        [MonoPInvokeCallback(typeof(ReadCall))]
        static int OnRead(IntPtr user, ulong offset, IntPtr into, UIntPtr size)
        {
            try
            {
                Target<StreamBytes>(user).Read((long)offset, into, Native.Count(size));
                return 1;
            }
            catch (Exception error)
            {
                TalusRuntime.Report(error);
                return 0;
            }
        }

        [MonoPInvokeCallback(typeof(ScheduleCall))]
        static void OnSchedule(IntPtr user, NativeLoad load)
        {
            try
            {
                Target<Action<TileLoad>>(user)(new TileLoad(load));
            }
            catch (Exception error)
            {
                TalusRuntime.Report(error);
                // Its stream would wait for ever. If it has run already, this does nothing.
                Native.talus_load_run(load);
            }
        }

        [MonoPInvokeCallback(typeof(WavesCall))]
        static double OnWaves(IntPtr user, double x, double y)
        {
            try
            {
                return Target<Func<Vector2d, double>>(user)(new Vector2d(x, y));
            }
            catch (Exception error)
            {
                TalusRuntime.Report(error);
                return 0;
            }
        }
    }
}
