using System;

namespace Talus
{
    /// <summary>A tile's load. Run it once, on any thread, even if its stream has been disposed.</summary>
    public struct TileLoad
    {
        readonly NativeLoad handle;

        internal TileLoad(NativeLoad handle) => this.handle = handle;

        public void Run() => Native.LoadRun(handle);
    }

    /// <summary>Where streams load their tiles. They go on working after it is disposed.</summary>
    public sealed unsafe class Executor : NativeObject
    {
        public Executor(int threads)
        {
            NativeExecutor executor;
            Native.ExecutorFromThreads(threads, &executor);
            Id = executor.Id;
        }

        /// <summary>Hands loads to your job system. Running them at once makes updates wait for the disk.</summary>
        public Executor(Action<TileLoad> schedule)
        {
            if (schedule == null) throw new ArgumentNullException(nameof(schedule));
            var callbacks = new NativeExecutorCallbacks
            {
                StructSize = Native.Size(sizeof(NativeExecutorCallbacks)),
                Schedule = Callbacks.Schedule,
                Release = Callbacks.Release,
                User = Callbacks.User(schedule),
            };
            NativeExecutor executor;
            Native.ExecutorFromCallbacks(&callbacks, &executor);
            Id = executor.Id;
        }

        internal override void Close(ulong handle) => Native.ExecutorClose(new NativeExecutor { Id = handle });
    }

    /// <summary>How any stream loads. In all settings, zero means the default.</summary>
    public abstract class LoadSettings
    {
        /// <summary>By default, one thread of the stream's own.</summary>
        public Executor Executor { get; set; }
        /// <summary>16 by default.</summary>
        public int ArrivalsPerUpdate { get; set; }
        /// <summary>Seconds until a failed load is tried again; 0.5 by default.</summary>
        public double FirstRetryDelay { get; set; }
        /// <summary>The delay grows to this; 30 by default.</summary>
        public double LongestRetryDelay { get; set; }
        /// <summary>By default there is no limit.</summary>
        public int MostTries { get; set; }

        internal NativeExecutor NativeExecutor => new NativeExecutor { Id = Executor?.Id ?? 0 };
    }

    /// <summary>A tile that could not be read. What stood in for it stays. Only the first failure in a row is listed.</summary>
    public sealed unsafe class LoadFailure
    {
        static readonly LoadFailure[] none = { };

        LoadFailure(NativeFailure* failure)
        {
            Key = failure->Key;
            Message = Native.Text(failure->Message);
        }

        public TileKey Key { get; }
        public string Message { get; }

        public override string ToString() => Message;

        internal static LoadFailure[] Take(NativeList list) =>
            list.Id == 0 ? none : Native.Take(list, sizeof(NativeFailure), at => new LoadFailure((NativeFailure*)at));
    }
}
