using System;
using System.Collections.Generic;
using System.Text;

namespace Talus
{
    /// <summary>The C struct that a type mirrors.</summary>
    [AttributeUsage(AttributeTargets.Struct)]
    internal sealed class NativeNameAttribute : Attribute
    {
        public NativeNameAttribute(string name) => Name = name;

        public string Name { get; }
    }

    internal static unsafe partial class Native
    {
        const string Library = "talus_runtime";

        static void Check(TalusStatus status)
        {
            if (status != TalusStatus.Ok) throw new TalusException(status, Text(talus_message()));
        }

        internal static UIntPtr Size(long count) => (UIntPtr)checked((ulong)count);

        internal static int Count(UIntPtr size) => checked((int)size.ToUInt64());

        /// <summary>How many of an array's items a batch uses: all, if the count is negative.</summary>
        internal static int Count<T>(T[] items, int count)
        {
            if (items == null) throw new ArgumentNullException(nameof(items));
            if (count > items.Length) throw new ArgumentOutOfRangeException(nameof(count));
            return count < 0 ? items.Length : count;
        }

        internal static int Length<T>(T[] items) => Count(items, -1);

        internal static string Text(byte* text)
        {
            if (text == null) return "";
            int length = 0;
            while (text[length] != 0) ++length;
            return Encoding.UTF8.GetString(text, length);
        }

        /// <summary>Text as C takes it, or null for null.</summary>
        internal static byte[] Utf8(string text)
        {
            if (text == null) return null;
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("Text must not hold a zero character.");
            return Encoding.UTF8.GetBytes(text + '\0');
        }

        internal static T[] Copy<T>(void* items, UIntPtr count, Layout<T> layout) =>
            new NativeSpan<T>(items, Count(count), layout, default(Lease)).ToArray();

        /// <summary>Converts each item of a list, and frees it.</summary>
        internal static T[] Take<T>(NativeList list, int itemSize, Func<IntPtr, T> convert)
        {
            try
            {
                var items = new T[Count(list.Count)];
                for (int i = 0; i < items.Length; ++i)
                    items[i] = convert((IntPtr)((byte*)list.Items + (long)i * itemSize));
                return items;
            }
            finally
            {
                ListFree(&list);
            }
        }

        internal static T[] Take<T>(NativeList list, Layout<T> layout)
        {
            try
            {
                return Copy(list.Items, list.Count, layout);
            }
            finally
            {
                ListFree(&list);
            }
        }

        /// <summary>Replaces what a managed list holds, which allocates only if that has to grow.</summary>
        internal static void Take<T>(NativeList list, Layout<T> layout, List<T> into)
        {
            try
            {
                if (into == null) throw new ArgumentNullException(nameof(into));
                into.Clear();
                foreach (T item in new NativeSpan<T>(list.Items, Count(list.Count), layout, default(Lease)))
                    into.Add(item);
            }
            finally
            {
                ListFree(&list);
            }
        }
    }
}
