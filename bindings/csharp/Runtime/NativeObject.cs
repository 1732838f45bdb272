using System;
using System.Threading;

namespace Talus
{
    /// <summary>Something that the native library holds until it is disposed.</summary>
    public abstract class NativeObject : IDisposable
    {
        long id;

        internal NativeObject() { }

        ~NativeObject() => Release();

        internal ulong Id
        {
            get
            {
                long open = Interlocked.Read(ref id);
                if (open == 0) throw new ObjectDisposedException(GetType().Name);
                return (ulong)open;
            }
            set => id = (long)value;
        }

        public void Dispose()
        {
            Release();
            GC.SuppressFinalize(this);
        }

        internal abstract void Close(ulong handle);

        void Release()
        {
            long open = Interlocked.Exchange(ref id, 0);
            if (open != 0) Close((ulong)open);
        }
    }

    /// <summary>A value whose arrays lie in native memory until this is disposed.</summary>
    public sealed class Owned<T> : NativeObject
    {
        readonly Lender lender;
        readonly NativeSpan<T> items;

        Owned(NativeList list, Layout<T> layout)
        {
            lender = new Lender(this);
            items = lender.Lend(list, layout);
            Id = list.Id;
        }

        public T Value => items[0];

        /// <summary>Null for an empty list.</summary>
        internal static Owned<T> From(NativeList list, Layout<T> layout) =>
            list.Id == 0 ? null : new Owned<T>(list, layout);

        internal override void Close(ulong handle) => lender.Recall();
    }
}
