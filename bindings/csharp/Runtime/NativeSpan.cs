using System;
using System.Runtime.InteropServices;

namespace Talus
{
    /// <summary>
    /// An array in native memory. Reading it allocates nothing. Once its owner has been updated or
    /// disposed, reading throws ObjectDisposedException.
    /// </summary>
    public unsafe struct NativeSpan<T>
    {
        readonly IntPtr items;
        readonly Layout<T> layout;
        readonly Lease lease;

        internal NativeSpan(void* items, int count, Layout<T> layout, Lease lease)
        {
            this.items = (IntPtr)items;
            this.layout = layout;
            this.lease = lease;
            Count = items == null ? 0 : count;
        }

        public int Count { get; }

        /// <summary>For uploads without a copy. Nothing guards the pointer once you have it.</summary>
        public IntPtr Pointer
        {
            get
            {
                lease.Check();
                return items;
            }
        }

        public int ByteCount => Count == 0 ? 0 : checked(Count * layout.Size);

        public T this[int index]
        {
            get
            {
                if ((uint)index >= (uint)Count) throw new IndexOutOfRangeException();
                T item = layout.Read((IntPtr)((byte*)Pointer + (long)index * layout.Size), lease);
                lease.KeepAlive();
                return item;
            }
        }

        public void CopyTo(T[] array)
        {
            if (Native.Length(array) < Count) throw new ArgumentException("The array is too short.", nameof(array));
            if (Count > 0 && layout.IsPlain)
            {
                CopyBytes(array);
                return;
            }
            for (int i = 0; i < Count; ++i) array[i] = this[i];
        }

        /// <summary>Copies ByteCount bytes, for engines that take textures in that form.</summary>
        public void CopyBytesTo(byte[] bytes)
        {
            if (Native.Length(bytes) < ByteCount) throw new ArgumentException("The array is too short.", nameof(bytes));
            if (Count > 0) CopyBytes(bytes);
        }

        public T[] ToArray()
        {
            var array = new T[Count];
            CopyTo(array);
            return array;
        }

        public Enumerator GetEnumerator() => new Enumerator(this);

        void CopyBytes(Array array)
        {
            IntPtr from = Pointer;
            GCHandle pin = GCHandle.Alloc(array, GCHandleType.Pinned);
            Buffer.MemoryCopy((void*)from, (void*)pin.AddrOfPinnedObject(), ByteCount, ByteCount);
            pin.Free();
            lease.KeepAlive();
        }

        public struct Enumerator
        {
            readonly NativeSpan<T> span;
            int index;

            internal Enumerator(NativeSpan<T> span)
            {
                this.span = span;
                index = -1;
            }

            public T Current => span[index];

            public bool MoveNext() => ++index < span.Count;
        }
    }
}
