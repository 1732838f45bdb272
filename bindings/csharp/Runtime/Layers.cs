using System;
using System.Collections.Generic;

// What the other layers hold, copied into managed memory.
namespace Talus
{
    public sealed unsafe class Splatmap
    {
        internal Splatmap(NativeSplatmap* item)
        {
            Name = Native.Text(item->Name);
            Weights = Native.Copy(item->Weights, Native.Size(TileBuffers.Texels), Layouts.Bytes);
        }

        public string Name { get; }
        /// <summary>257 by 257, southern row first, or empty if the tile has none of it.</summary>
        public byte[] Weights { get; }
    }

    public sealed unsafe class InstanceKind
    {
        internal InstanceKind(NativeInstanceKind* item)
        {
            Name = Native.Text(item->Name);
            Model = Native.Text(item->Model);
            Height = item->Height;
            Colour = item->Colour;
            Shape = item->Shape;
        }

        public string Name { get; }
        /// <summary>The model to place, or empty.</summary>
        public string Model { get; }
        /// <summary>Metres, at a scale of 1.</summary>
        public double Height { get; }
        public Vector3d Colour { get; }
        public InstanceShape Shape { get; }
    }

    public sealed unsafe class WorldMaterial
    {
        internal WorldMaterial(NativeWorldMaterial* item)
        {
            Name = Native.Text(item->Name);
            Colour = item->Colour;
            Part = item->Part;
        }

        public string Name { get; }
        public Vector3d Colour { get; }
        public WorldPart Part { get; }
    }

    /// <summary>Triangles of one material, counter-clockwise from their front.</summary>
    public sealed unsafe class WorldMesh
    {
        internal WorldMesh(NativeWorldMesh* item)
        {
            Material = item->Material;
            Origin = item->Origin;
            Positions = Native.Copy(item->Positions, item->VertexCount, Layouts.Float3s);
            Normals = Native.Copy(item->Normals, item->VertexCount, Layouts.Float3s);
            Uvs = Native.Copy(item->Uvs, Native.Size(2L * Positions.Length), Layouts.Floats);
            Indices = Native.Copy(item->Indices, item->IndexCount, Layouts.Ints);
        }

        /// <summary>A position in WorldMaterials.</summary>
        public int Material { get; }
        public Vector3d Origin { get; }
        /// <summary>Metres from Origin.</summary>
        public Float3[] Positions { get; }
        public Float3[] Normals { get; }
        /// <summary>Two for each vertex.</summary>
        public float[] Uvs { get; }
        public int[] Indices { get; }
    }

    /// <summary>A stretch of road, railway or path from one node of the graph to the next.</summary>
    public sealed unsafe class Road
    {
        internal Road(NativeRoad* item)
        {
            Layer = Native.Text(item->Layer);
            Id = item->Id;
            Attributes = Properties.Of(item->Attributes, item->AttributeCount);
            Kind = Native.Text(item->Kind);
            Points = Native.Copy(item->Points, item->PointCount, Layouts.Vectors);
            Width = item->Width;
            From = item->From;
            To = item->To;
            LanesForward = item->LanesForward;
            LanesBackward = item->LanesBackward;
            Span = item->Span;
        }

        public string Layer { get; }
        public long Id { get; }
        /// <summary>Each is a bool, a long, a double, a string or null.</summary>
        public IReadOnlyDictionary<string, object> Attributes { get; }
        /// <summary>Such as "primary", "rail" or "steps", or empty.</summary>
        public string Kind { get; }
        public Vector3d[] Points { get; }
        public double Width { get; }
        /// <summary>Roads that meet have the same number for that node.</summary>
        public uint From { get; }
        public uint To { get; }
        public int LanesForward { get; }
        public int LanesBackward { get; }
        public SpanKind Span { get; }
    }

    /// <summary>A WebP, JPEG or PNG file of 256 by 256 pixels.</summary>
    public sealed unsafe class GroundImage
    {
        GroundImage(NativeImage* item)
        {
            Key = item->Key;
            Area = item->Area;
            Bytes = Native.Copy(item->Bytes, item->Size, Layouts.Bytes);
        }

        public TileKey Key { get; }
        public GroundArea Area { get; }
        public byte[] Bytes { get; }

        internal static GroundImage Take(NativeList list) =>
            list.Id == 0 ? null : Native.Take(list, sizeof(NativeImage), at => new GroundImage((NativeImage*)at))[0];
    }

    /// <summary>A node of the tree of polygon tiles. Its children together replace it.</summary>
    public sealed unsafe class PolygonNode
    {
        internal PolygonNode(NativePolygonNode* item)
        {
            Area = item->Area;
            Heights = item->Heights;
            Error = item->Error;
            Children = Native.Copy(item->Children, item->ChildCount, Layouts.Ints);
        }

        public GroundArea Area { get; }
        public HeightRange Heights { get; }
        /// <summary>Eight times the metres by which its outlines may be off.</summary>
        public double Error { get; }
        public int[] Children { get; }
    }

    /// <summary>A closed prism round a polygon's ground, for drawing it with a stencil test.</summary>
    public sealed unsafe class PolygonVolume
    {
        internal PolygonVolume(NativePolygonVolume* item, Float3[] positions)
        {
            Origin = item->Origin;
            Positions = positions;
            Indices = Native.Copy(item->Indices, item->IndexCount, Layouts.Ints);
            Attributes = Properties.Of(item->Attributes, item->AttributeCount);
        }

        public Vector3d Origin { get; }
        /// <summary>Metres from Origin. A node's volumes share them.</summary>
        public Float3[] Positions { get; }
        public int[] Indices { get; }
        public IReadOnlyDictionary<string, object> Attributes { get; }
    }

    /// <summary>A line or a surface on the ground.</summary>
    public sealed unsafe class Draped
    {
        Draped(NativeDraped* item)
        {
            Positions = Native.Copy(item->Positions, item->VertexCount, Layouts.Vectors);
            Indices = Native.Copy(item->Indices, item->IndexCount, Layouts.Ints);
        }

        public Vector3d[] Positions { get; }
        /// <summary>Three for each triangle, counter-clockwise from above. A line has none.</summary>
        public int[] Indices { get; }

        internal static Draped[] Take(NativeList list) =>
            Native.Take(list, sizeof(NativeDraped), at => new Draped((NativeDraped*)at));
    }

    internal static unsafe class Properties
    {
        public static IReadOnlyDictionary<string, object> Of(NativeAttribute* attributes, UIntPtr count)
        {
            var properties = new Dictionary<string, object>();
            for (int i = 0; i < Native.Count(count); ++i)
                properties[Native.Text(attributes[i].Name)] = ValueOf(attributes[i]);
            return properties;
        }

        static object ValueOf(NativeAttribute attribute)
        {
            switch (attribute.Type)
            {
                case NativeValueType.Null: return null;
                case NativeValueType.Boolean: return attribute.Integer != 0;
                case NativeValueType.Integer: return attribute.Integer;
                case NativeValueType.Number: return attribute.Number;
                default: return Native.Text(attribute.Text);
            }
        }
    }
}
