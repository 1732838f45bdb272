using System;
using System.IO;
using System.Runtime.InteropServices;

namespace Talus
{
    /// <summary>A seekable stream that several threads read at once.</summary>
    internal sealed class StreamBytes : IDisposable
    {
        readonly Stream stream;
        readonly byte[] buffer = new byte[1 << 16];

        public StreamBytes(Stream stream) => this.stream = stream;

        public void Read(long offset, IntPtr into, int size)
        {
            lock (buffer)
            {
                stream.Position = offset;
                for (int done = 0; done < size;)
                {
                    int count = stream.Read(buffer, 0, Math.Min(buffer.Length, size - done));
                    if (count == 0) throw new EndOfStreamException();
                    Marshal.Copy(buffer, 0, into + done, count);
                    done += count;
                }
            }
        }

        public void Dispose() => stream.Dispose();
    }
}
