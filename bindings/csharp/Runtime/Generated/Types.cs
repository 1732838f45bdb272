// bindings/generate_csharp.py writes this file from talus.h.
using System;
using System.Runtime.InteropServices;

namespace Talus
{
    public enum TalusStatus
    {
        Ok = 0,
        /// <summary>Bad input, a damaged terrain, or an output that cannot be written.</summary>
        Failed = 1,
        /// <summary>A null pointer, a stale handle, a wrong struct_size, or an unknown option.</summary>
        InvalidArgument = 2,
        ShortBuffer = 3,
        Cancelled = 4,
        OutOfMemory = 5,
    }

    public enum Surface
    {
        Any = 0,
        Height = 1,
        Mesh = 2,
    }

    public enum TileLayer
    {
        Surface = 0,
        Instances = 1,
        World = 2,
        Imagery = 3,
    }

    public enum InstanceShape
    {
        Conifer = 0,
        Broadleaf = 1,
        Bush = 2,
        Rock = 3,
        Grass = 4,
    }

    internal enum NativeValueType
    {
        Null = 0,
        Boolean = 1,
        Integer = 2,
        Number = 3,
        Text = 4,
    }

    public enum WorldPart
    {
        Roads = 0,
        Water = 1,
        Buildings = 2,
    }

    public enum SpanKind
    {
        None = 0,
        Bridge = 1,
        Tunnel = 2,
    }

    /// <summary>A box of points, borders included.</summary>
    [StructLayout(LayoutKind.Sequential), NativeName("talus_area")]
    public partial struct GroundArea
    {
        public Vector2d Low;
        public Vector2d High;
    }

    /// <summary>A range of heights. Both are NaN if there are none.</summary>
    [StructLayout(LayoutKind.Sequential), NativeName("talus_height_range")]
    public partial struct HeightRange
    {
        public double Low;
        public double High;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_list")]
    internal unsafe struct NativeList
    {
        public void* Items;
        public UIntPtr Count;
        public ulong Id;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_source")]
    internal unsafe struct NativeSource
    {
        public ulong Id;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_reply")]
    internal unsafe struct NativeReply
    {
        public ulong Id;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_source_callbacks")]
    internal unsafe struct NativeSourceCallbacks
    {
        internal UIntPtr StructSize;
        public byte* Name;
        public IntPtr Fetch;
        public IntPtr WhileWaiting;
        public IntPtr Release;
        public void* User;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_bytes")]
    internal unsafe struct NativeBytes
    {
        internal UIntPtr StructSize;
        public byte* Name;
        public ulong Size;
        public byte* Path;
        public ulong Offset;
        public void* Memory;
        public IntPtr Read;
        public IntPtr Release;
        public void* User;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_file")]
    internal unsafe struct NativeFile
    {
        public byte* Name;
        public void* Bytes;
        public ulong Offset;
        public ulong Size;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_terrain")]
    internal unsafe struct NativeTerrain
    {
        public ulong Id;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_terrain_options")]
    internal unsafe struct NativeTerrainOptions
    {
        internal UIntPtr StructSize;
        public Surface Surface;
        public ulong CacheBytes;
        public Vector3d Offset;
        public Vector3d Scale;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_terrain_info")]
    internal unsafe struct NativeTerrainInfo
    {
        internal UIntPtr StructSize;
        int isGlobe;
        public bool IsGlobe { get => isGlobe != 0; set => isGlobe = value ? 1 : 0; }
        public Surface Surface;
        public Vector3d Low;
        public Vector3d High;
        public UIntPtr MaterialCount;
        public byte* Crs;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_ground")]
    public partial struct GroundPoint
    {
        /// <summary>NaN where there is no ground.</summary>
        public double Height;
        /// <summary>Unit vectors: x east, y north, z up.</summary>
        public Vector3d SmoothNormal;
        public Vector3d SharpNormal;
        /// <summary>For talus_terrain_material, or -1 for none.</summary>
        public int Material;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_ray")]
    public partial struct GroundRay
    {
        public Vector3d Origin;
        public Vector3d Direction;
        /// <summary>Metres; zero for no limit.</summary>
        public double Reach;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_material")]
    internal unsafe struct NativeMaterial
    {
        public byte* Name;
        public byte* Texture;
        public double TextureRepeat;
        public Vector3d Colour;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_grid")]
    internal unsafe struct NativeGrid
    {
        internal UIntPtr StructSize;
        public float* Heights;
        public UIntPtr Count;
        public Int2 Size;
        public Vector2d Spacing;
        public NativeMaterial* Layers;
        public UIntPtr LayerSize;
        public UIntPtr LayerCount;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_terrain_details")]
    internal unsafe struct NativeTerrainDetails
    {
        internal UIntPtr StructSize;
        public Vector3d Offset;
        public Vector3d Scale;
        public byte* VerticalDatum;
        public byte* Attribution;
        public Vector2d Origin;
        public Vector2d Spacing;
        public Int2 Samples;
        int hasPaint;
        public bool HasPaint { get => hasPaint != 0; set => hasPaint = value ? 1 : 0; }
        int hasInstances;
        public bool HasInstances { get => hasInstances != 0; set => hasInstances = value ? 1 : 0; }
        int hasWorld;
        public bool HasWorld { get => hasWorld != 0; set => hasWorld = value ? 1 : 0; }
        int hasImagery;
        public bool HasImagery { get => hasImagery != 0; set => hasImagery = value ? 1 : 0; }
        int hasPolygons;
        public bool HasPolygons { get => hasPolygons != 0; set => hasPolygons = value ? 1 : 0; }
        public int FinestLevel;
    }

    /// <summary>What is known of a tile without reading it.</summary>
    [StructLayout(LayoutKind.Sequential), NativeName("talus_tile_entry")]
    public partial struct TileEntry
    {
        public TileKey Key;
        public GroundArea Area;
        public HeightRange Heights;
        /// <summary>The most metres that it is from its source.</summary>
        public double Error;
        /// <summary>The length of a typical edge, or of a pixel, in metres.</summary>
        public double Edge;
        /// <summary>Its triangles, samples or instances.</summary>
        public uint Count;
        public uint StoredBytes;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_hit")]
    public partial struct GroundHit
    {
        /// <summary>Metres along the ray. It is NaN if the ray missed, as are the vectors.</summary>
        public double Distance;
        public Vector3d Position;
        /// <summary>The same as a point with a height, which differs only on the globe.</summary>
        public Vector3d Ground;
        /// <summary>The triangle's, on the side that the ray came from.</summary>
        public Vector3d Normal;
        /// <summary>A position among the terrain's materials, or -1 for none.</summary>
        public int Material;
        /// <summary>Which of the terrains was hit, or -1 for none.</summary>
        public int Terrain;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_executor")]
    internal unsafe struct NativeExecutor
    {
        public ulong Id;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_load")]
    internal unsafe struct NativeLoad
    {
        public ulong Id;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_executor_callbacks")]
    internal unsafe struct NativeExecutorCallbacks
    {
        internal UIntPtr StructSize;
        public IntPtr Schedule;
        public IntPtr Release;
        public void* User;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_stream")]
    internal unsafe struct NativeStream
    {
        public ulong Id;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_stream_options")]
    internal unsafe struct NativeStreamOptions
    {
        internal UIntPtr StructSize;
        public ulong BudgetBytes;
        public int ArrivalsPerUpdate;
        public int PatchQuads;
        int yUp;
        public bool YUp { get => yUp != 0; set => yUp = value ? 1 : 0; }
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_view")]
    internal unsafe struct NativeView
    {
        internal UIntPtr StructSize;
        public Vector3d Eye;
        public Vector3d Forward;
        public Vector3d Up;
        public double FovY;
        public Int2 Viewport;
        public double LodFactor;
        public double PixelError;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_tile")]
    internal unsafe struct NativeTile
    {
        public TileKey Key;
        public float* Heights;
        public sbyte* NormalMap;
        public Vector3d Origin;
        public UIntPtr VertexCount;
        public float* Positions;
        public float* Normals;
        public ushort* Materials;
        public UIntPtr IndexCount;
        public uint* Indices;
    }

    /// <summary>A square of a heightfield to draw, by the formula in talus/runtime/patches.h. Its vertex v is sample min(first + (v &lt;&lt; lod), quads), whose height is texel min(first_texel + v x texel_step, 256) of the tile.</summary>
    [StructLayout(LayoutKind.Sequential), NativeName("talus_patch")]
    public partial struct Patch
    {
        public TileKey Tile;
        public Int2 First;
        public int Lod;
        public Int2 FirstTexel;
        public int TexelStep;
        /// <summary>Bits 0 to 3: the west, south, east and north edges face a coarser patch.</summary>
        public int CoarserEdges;
        public double MorphStart;
        public double MorphScale;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_update")]
    internal unsafe struct NativeUpdate
    {
        internal UIntPtr StructSize;
        public TileKey* Left;
        public UIntPtr LeftCount;
        public NativeTile* Arrived;
        public UIntPtr ArrivedCount;
        public TileKey* Tiles;
        public UIntPtr TileCount;
        public Patch* Patches;
        public UIntPtr PatchCount;
        public Vector2d Origin;
        public Vector2d Spacing;
        public Int2 Quads;
        public byte* Failure;
        int overBudget;
        public bool OverBudget { get => overBudget != 0; set => overBudget = value ? 1 : 0; }
        int settled;
        public bool Settled { get => settled != 0; set => settled = value ? 1 : 0; }
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_stream_settings")]
    internal unsafe struct NativeStreamSettings
    {
        internal UIntPtr StructSize;
        public ulong BudgetBytes;
        public int ArrivalsPerUpdate;
        public int PatchQuads;
        int yUp;
        public bool YUp { get => yUp != 0; set => yUp = value ? 1 : 0; }
        int awaitConfirmation;
        public bool AwaitConfirmation { get => awaitConfirmation != 0; set => awaitConfirmation = value ? 1 : 0; }
        int changeInPlace;
        public bool ChangeInPlace { get => changeInPlace != 0; set => changeInPlace = value ? 1 : 0; }
        int splatmaps;
        public bool Splatmaps { get => splatmaps != 0; set => splatmaps = value ? 1 : 0; }
        int noNormalMaps;
        public bool NoNormalMaps { get => noNormalMaps != 0; set => noNormalMaps = value ? 1 : 0; }
        int stitch;
        public bool Stitch { get => stitch != 0; set => stitch = value ? 1 : 0; }
        public double MorphStart;
        public double* Ranges;
        public UIntPtr RangeCount;
        public NativeTerrain* Neighbours;
        public UIntPtr NeighbourCount;
        public NativeExecutor Executor;
        public double FirstRetryDelay;
        public double LongestRetryDelay;
        public long MostTries;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_water_settings")]
    internal unsafe struct NativeWaterSettings
    {
        internal UIntPtr StructSize;
        public NativeTerrain Terrain;
        public double Level;
        public double WaveHeight;
        public double Spacing;
        public double Reach;
        public int PatchQuads;
        int stitch;
        public bool Stitch { get => stitch != 0; set => stitch = value ? 1 : 0; }
        public double MorphStart;
        public double* Ranges;
        public UIntPtr RangeCount;
        public IntPtr Waves;
        public IntPtr Release;
        public void* User;
    }

    /// <summary>A view that may come from a matrix, and may have an end.</summary>
    [StructLayout(LayoutKind.Sequential), NativeName("talus_camera")]
    public partial struct StreamCamera
    {
        internal UIntPtr StructSize;
        public Vector3d Eye;
        /// <summary>These three are ignored if there is a matrix. The field of view is in radians.</summary>
        public Vector3d Forward;
        public Vector3d Up;
        public double FovY;
        public Int2 Viewport;
        /// <summary>Takes a position less the eye to clip space, with any depth convention. Columns come first.</summary>
        public Matrix4d ViewProjection;
        /// <summary>Metres beyond which nothing is drawn. By default there is no limit.</summary>
        public double FarDistance;
        /// <summary>Heightfields: 2.5 by default. More gives finer ground.</summary>
        public double LodFactor;
        /// <summary>Mesh tiles: 3 by default. Less gives finer ground.</summary>
        public double PixelError;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_tile_buffers")]
    internal unsafe struct NativeTileBuffers
    {
        public NativeTile Tile;
        public Int2 First;
        public int Stride;
        public Int2 ChangedFirst;
        public Int2 ChangedSize;
        public byte** Splatmaps;
        public UIntPtr SplatmapCount;
        public UIntPtr SurfaceIndexCount;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_failure")]
    internal unsafe struct NativeFailure
    {
        public TileKey Key;
        public byte* Message;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_stream_info")]
    internal unsafe struct NativeStreamInfo
    {
        internal UIntPtr StructSize;
        public ulong ResidentBytes;
        public UIntPtr ChangedCount;
        public UIntPtr FailureCount;
        public UIntPtr RetryingCount;
        public double* Ranges;
        public UIntPtr RangeCount;
    }

    /// <summary>Samples to keep in one vertex buffer, southern row first. Vertex v is sample min(first + v x stride, quads).</summary>
    [StructLayout(LayoutKind.Sequential), NativeName("talus_vertex_block")]
    public partial struct VertexBlock
    {
        public Int2 First;
        public Int2 Vertices;
        public int Stride;
    }

    /// <summary>A rectangle of the finest samples. An array for one runs row by row from the south.</summary>
    [StructLayout(LayoutKind.Sequential), NativeName("talus_sample_box")]
    public partial struct SampleBox
    {
        public Int2 First;
        public Int2 Size;
    }

    /// <summary>A disc, in metres. It may reach beyond the terrain.</summary>
    [StructLayout(LayoutKind.Sequential), NativeName("talus_brush")]
    public partial struct Brush
    {
        internal UIntPtr StructSize;
        public Vector2d Centre;
        public double Radius;
        /// <summary>From 0 to 1: the part of the radius that has full weight. The rest eases to none.</summary>
        public double Hardness;
    }

    /// <summary>A bowl that is dug into the ground as it lies, in metres.</summary>
    [StructLayout(LayoutKind.Sequential), NativeName("talus_crater")]
    public partial struct Crater
    {
        internal UIntPtr StructSize;
        public Vector2d Centre;
        /// <summary>To the crest of the rim, which slopes away for half as far again.</summary>
        public double Radius;
        /// <summary>How far the centre sinks.</summary>
        public double Depth;
        /// <summary>How far the crest rises.</summary>
        public double Rim;
    }

    /// <summary>Where edits lie. There is at most one for each finest tile.</summary>
    [StructLayout(LayoutKind.Sequential), NativeName("talus_edited_area")]
    public partial struct EditedArea
    {
        /// <summary>Holds every triangle that changed.</summary>
        public GroundArea Area;
        /// <summary>Holds every sample that changed, and perhaps up to 15 more on each side.</summary>
        public SampleBox Samples;
        int ground;
        /// <summary>Whether heights or holes changed.</summary>
        public bool Ground { get => ground != 0; set => ground = value ? 1 : 0; }
        int paint;
        public bool Paint { get => paint != 0; set => paint = value ? 1 : 0; }
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_checkpoint")]
    internal unsafe struct NativeCheckpoint
    {
        public ulong Id;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_collision")]
    internal unsafe struct NativeCollision
    {
        public TileKey Key;
        public GroundArea Area;
        public Vector3d HeightsOrigin;
        public Vector2d Spacing;
        public Int2 Size;
        public float* Heights;
        public float Lowest;
        public float Highest;
        public int* SampleMaterials;
        int hasHoles;
        public bool HasHoles { get => hasHoles != 0; set => hasHoles = value ? 1 : 0; }
        public Vector3d MeshOrigin;
        public UIntPtr VertexCount;
        public float* Positions;
        public UIntPtr IndexCount;
        public uint* Indices;
        public int* TriangleMaterials;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_collision_stream")]
    internal unsafe struct NativeCollisionStream
    {
        public ulong Id;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_collision_settings")]
    internal unsafe struct NativeCollisionSettings
    {
        internal UIntPtr StructSize;
        public NativeExecutor Executor;
        public double PieceSize;
        int alwaysMesh;
        public bool AlwaysMesh { get => alwaysMesh != 0; set => alwaysMesh = value ? 1 : 0; }
        public int ArrivalsPerUpdate;
        public double FirstRetryDelay;
        public double LongestRetryDelay;
        public long MostTries;
    }

    /// <summary>A place to keep collision round, such as a player or a vehicle.</summary>
    [StructLayout(LayoutKind.Sequential), NativeName("talus_focus")]
    public partial struct CollisionFocus
    {
        public Vector2d Point;
        /// <summary>Metres. Allow for how far it moves while a piece loads.</summary>
        public double Radius;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_collision_update")]
    internal unsafe struct NativeCollisionUpdate
    {
        internal UIntPtr StructSize;
        public TileKey* Left;
        public UIntPtr LeftCount;
        public UIntPtr ArrivedCount;
        public UIntPtr ChangedCount;
        public UIntPtr FailureCount;
        public UIntPtr RetryingCount;
        public ulong ResidentBytes;
        int settled;
        public bool Settled { get => settled != 0; set => settled = value ? 1 : 0; }
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_splatmap")]
    internal unsafe struct NativeSplatmap
    {
        public byte* Name;
        public byte* Weights;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_instance_kind")]
    internal unsafe struct NativeInstanceKind
    {
        public byte* Name;
        public byte* Model;
        public double Height;
        public Vector3d Colour;
        public InstanceShape Shape;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_instance")]
    public partial struct Instance
    {
        /// <summary>Its foot, on the ground as edited.</summary>
        public Vector3d Position;
        /// <summary>Radians about the vertical, anticlockwise from above.</summary>
        public double Turn;
        public double Scale;
        /// <summary>A position among the terrain's kinds.</summary>
        public int Kind;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_attribute")]
    internal unsafe struct NativeAttribute
    {
        public byte* Name;
        public byte* Text;
        public double Number;
        public long Integer;
        public NativeValueType Type;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_world_material")]
    internal unsafe struct NativeWorldMaterial
    {
        public byte* Name;
        public Vector3d Colour;
        public WorldPart Part;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_world_mesh")]
    internal unsafe struct NativeWorldMesh
    {
        public Vector3d Origin;
        public UIntPtr VertexCount;
        public float* Positions;
        public float* Normals;
        public float* Uvs;
        public UIntPtr IndexCount;
        public uint* Indices;
        public int Material;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_road")]
    internal unsafe struct NativeRoad
    {
        public byte* Layer;
        public long Id;
        public NativeAttribute* Attributes;
        public UIntPtr AttributeCount;
        public byte* Kind;
        public double* Points;
        public UIntPtr PointCount;
        public double Width;
        public uint From;
        public uint To;
        public int LanesForward;
        public int LanesBackward;
        public SpanKind Span;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_image")]
    internal unsafe struct NativeImage
    {
        public TileKey Key;
        public GroundArea Area;
        public byte* Bytes;
        public UIntPtr Size;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_polygon_node")]
    internal unsafe struct NativePolygonNode
    {
        public GroundArea Area;
        public HeightRange Heights;
        public double Error;
        public uint* Children;
        public UIntPtr ChildCount;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_polygon_volume")]
    internal unsafe struct NativePolygonVolume
    {
        public Vector3d Origin;
        public UIntPtr VertexCount;
        public float* Positions;
        public UIntPtr IndexCount;
        public uint* Indices;
        public NativeAttribute* Attributes;
        public UIntPtr AttributeCount;
    }

    [StructLayout(LayoutKind.Sequential), NativeName("talus_draped")]
    internal unsafe struct NativeDraped
    {
        public double* Positions;
        public UIntPtr VertexCount;
        public uint* Indices;
        public UIntPtr IndexCount;
    }
}
