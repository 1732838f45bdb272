using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Talus
{
    /// <summary>Pins arrays and text for the length of one call.</summary>
    internal sealed unsafe class Scratch : IDisposable
    {
        readonly List<GCHandle> pins = new List<GCHandle>();

        public void* Pin(Array items)
        {
            if (items == null) return null;
            GCHandle pin = GCHandle.Alloc(items, GCHandleType.Pinned);
            pins.Add(pin);
            return (void*)pin.AddrOfPinnedObject();
        }

        public byte* Text(string text) => (byte*)Pin(Native.Utf8(text));

        public void Dispose()
        {
            foreach (GCHandle pin in pins) pin.Free();
            pins.Clear();
        }
    }
}
