using System;
using System.Collections.Generic;

namespace Talus
{
    /// <summary>Native lists that are lent out together, and freed together.</summary>
    internal sealed unsafe class Lender
    {
        readonly List<NativeList> lists = new List<NativeList>(2);

        /// <summary>Holding the owner keeps its finaliser from freeing memory that a span can reach.</summary>
        public Lender(NativeObject owner) => Owner = owner;

        public NativeObject Owner { get; }
        public int Generation { get; private set; }

        public NativeSpan<T> Lend<T>(NativeList list, Layout<T> layout)
        {
            lists.Add(list);
            return Lend(list.Items, list.Count, layout);
        }

        /// <summary>For memory that something else frees, no sooner than the next Recall.</summary>
        public NativeSpan<T> Lend<T>(void* items, UIntPtr count, Layout<T> layout) =>
            new NativeSpan<T>(items, Native.Count(count), layout, new Lease(this));

        public void Recall()
        {
            ++Generation;
            for (int i = 0; i < lists.Count; ++i)
            {
                NativeList list = lists[i];
                Native.ListFree(&list);
            }
            lists.Clear();
        }
    }

    /// <summary>The right to read a lender's memory, until it is recalled.</summary>
    internal struct Lease
    {
        readonly Lender lender;
        readonly int generation;

        public Lease(Lender lender)
        {
            this.lender = lender;
            generation = lender.Generation;
        }

        public void KeepAlive() => GC.KeepAlive(lender);

        public void Check()
        {
            if (lender != null && lender.Generation != generation)
            {
                throw new ObjectDisposedException(
                    lender.Owner.GetType().Name, "It has been updated or disposed since it gave this span. Copy what you need before that.");
            }
        }
    }
}
