using System;
using System.Collections.Generic;
using System.IO;

namespace Talus
{
    /// <summary>Your own I/O. Both members are called from any thread, several at once.</summary>
    public interface ITileFetcher
    {
        /// <summary>
        /// Asks for a file of a runtime export, such as "height/3/1/2.bin". Answer now or later, from
        /// any thread. Throwing counts as a failure.
        /// </summary>
        void Fetch(string file, FetchReply reply);

        /// <summary>
        /// Called about once a millisecond while opening, a query or an edit waits for an answer. If
        /// your answers come only when the waiting thread pumps them, do so here.
        /// </summary>
        void WhileWaiting();
    }

    /// <summary>The way back for one fetch. Only the first answer counts, and one that is dropped fails.</summary>
    public sealed unsafe class FetchReply
    {
        readonly object gate = new object();
        NativeReply handle;

        internal FetchReply(NativeReply handle) => this.handle = handle;

        ~FetchReply() => Failed("the reply was dropped without an answer");

        /// <summary>False once nobody needs the answer, so that a slow source may fail it at once.</summary>
        public bool IsWanted
        {
            get
            {
                int wanted = 0;
                lock (gate)
                {
                    if (handle.Id != 0) Native.ReplyWanted(handle, &wanted);
                }
                return wanted != 0;
            }
        }

        /// <summary>The whole file, which is copied.</summary>
        public void Found(byte[] bytes, int count = -1)
        {
            count = Native.Count(bytes, count);
            if (!Take(out NativeReply reply)) return;
            fixed (byte* first = bytes) Native.ReplyFound(reply, first, count);
        }

        /// <summary>There is no such file.</summary>
        public void Absent()
        {
            if (Take(out NativeReply reply)) Native.ReplyAbsent(reply);
        }

        /// <summary>It could not be read this time. A stream will ask again.</summary>
        public void Failed(string cause)
        {
            if (!Take(out NativeReply reply)) return;
            fixed (byte* text = Native.Utf8(cause?.Replace('\0', ' '))) Native.ReplyFailed(reply, text);
        }

        bool Take(out NativeReply reply)
        {
            lock (gate)
            {
                reply = handle;
                handle.Id = 0;
            }
            GC.SuppressFinalize(this);
            return reply.Id != 0;
        }
    }

    /// <summary>Where a file lies, uncompressed, in a pack.</summary>
    public struct PackEntry
    {
        public string Name;
        public long Offset, Size;
    }

    /// <summary>Where a terrain's bytes come from. Terrains go on working after it is disposed.</summary>
    public sealed unsafe class TileSource : NativeObject
    {
        TileSource(NativeSource source) => Id = source.Id;

        public static TileSource FromFetcher(ITileFetcher fetcher, string name = null)
        {
            if (fetcher == null) throw new ArgumentNullException(nameof(fetcher));
            NativeSource source;
            fixed (byte* text = Native.Utf8(name))
            {
                var callbacks = new NativeSourceCallbacks
                {
                    StructSize = Native.Size(sizeof(NativeSourceCallbacks)),
                    Name = text,
                    Fetch = Callbacks.Fetch,
                    WhileWaiting = Callbacks.WhileWaiting,
                    Release = Callbacks.Release,
                    User = Callbacks.User(fetcher),
                };
                Native.SourceFromCallbacks(&callbacks, &source);
            }
            return new TileSource(source);
        }

        public static TileSource FromFolder(string path)
        {
            NativeSource source;
            fixed (byte* text = Native.Utf8(path)) Native.SourceFromFolder(text, &source);
            return new TileSource(source);
        }

        /// <summary>A runtime export's files by name, which are copied.</summary>
        public static TileSource FromFiles(IEnumerable<KeyValuePair<string, byte[]>> files)
        {
            using (var scratch = new Scratch())
            {
                var items = new List<NativeFile>();
                foreach (KeyValuePair<string, byte[]> file in files)
                {
                    items.Add(new NativeFile
                    {
                        Name = scratch.Text(file.Key),
                        Bytes = scratch.Pin(file.Value),
                        Size = (ulong)Native.Length(file.Value),
                    });
                }
                NativeSource source;
                fixed (NativeFile* first = items.ToArray())
                    Native.SourceFromMemory(first, sizeof(NativeFile), items.Count, &source);
                return new TileSource(source);
            }
        }

        /// <summary>A runtime export's files in a seekable pack, which is disposed after its last use.</summary>
        public static TileSource FromPack(Stream pack, IEnumerable<PackEntry> entries, string name = null)
        {
            using (var scratch = new Scratch())
            {
                var items = new List<NativeFile>();
                foreach (PackEntry entry in entries)
                {
                    items.Add(new NativeFile
                    {
                        Name = scratch.Text(entry.Name),
                        Offset = checked((ulong)entry.Offset),
                        Size = checked((ulong)entry.Size),
                    });
                }
                NativeBytes bytes = BytesOf(pack, scratch.Text(name));
                NativeSource source;
                fixed (NativeFile* first = items.ToArray())
                    Native.SourceFromPack(&bytes, first, sizeof(NativeFile), items.Count, &source);
                return new TileSource(source);
            }
        }

        /// <summary>A .talus archive in a seekable stream, which is disposed after its last use.</summary>
        public static TileSource FromArchive(Stream archive, string name = null)
        {
            fixed (byte* text = Native.Utf8(name)) return FromArchive(BytesOf(archive, text));
        }

        /// <summary>A .talus archive in memory, which is copied.</summary>
        public static TileSource FromArchive(byte[] archive, string name = null)
        {
            fixed (byte* text = Native.Utf8(name), first = archive)
                return FromArchive(new NativeBytes { Name = text, Memory = first, Size = (ulong)Native.Length(archive) });
        }

        /// <summary>A .talus archive that lies uncompressed inside a file. A size of zero means the rest.</summary>
        public static TileSource FromArchive(string path, long offset, long size = 0)
        {
            fixed (byte* text = Native.Utf8(path))
                return FromArchive(new NativeBytes { Path = text, Offset = checked((ulong)offset), Size = checked((ulong)size) });
        }

        internal override void Close(ulong handle) => Native.SourceClose(new NativeSource { Id = handle });

        static TileSource FromArchive(NativeBytes bytes)
        {
            bytes.StructSize = Native.Size(sizeof(NativeBytes));
            NativeSource source;
            Native.SourceFromArchive(&bytes, &source);
            return new TileSource(source);
        }

        static NativeBytes BytesOf(Stream stream, byte* name)
        {
            if (stream == null) throw new ArgumentNullException(nameof(stream));
            if (!stream.CanSeek || !stream.CanRead) throw new ArgumentException("The stream must be able to read and seek.");
            return new NativeBytes
            {
                StructSize = Native.Size(sizeof(NativeBytes)),
                Name = name,
                Size = (ulong)stream.Length,
                Read = Callbacks.Read,
                Release = Callbacks.Release,
                User = Callbacks.User(new StreamBytes(stream)),
            };
        }
    }
}
