using System;
using System.Collections.Generic;

namespace Talus
{
    /// <summary>Zero means the default.</summary>
    public struct TerrainOptions
    {
        /// <summary>By default the heightfield, if there is one.</summary>
        public Surface Surface;
        /// <summary>Memory for the tiles that queries have read; 512 MiB by default.</summary>
        public ulong CacheBytes;
        /// <summary>world = Offset + Scale * the terrain's own coordinates.</summary>
        public Vector3d Offset, Scale;

        internal unsafe NativeTerrainOptions ToNative() => new NativeTerrainOptions
        {
            StructSize = Native.Size(sizeof(NativeTerrainOptions)),
            Surface = Surface,
            CacheBytes = CacheBytes,
            Offset = Offset,
            Scale = Scale,
        };
    }

    /// <summary>A mesh's material, or a layer of a heightfield's paint.</summary>
    public sealed class GroundMaterial
    {
        public GroundMaterial(string name, Vector3d colour, string texture = "", double textureRepeat = 4)
        {
            Name = name;
            Colour = colour;
            Texture = texture;
            TextureRepeat = textureRepeat;
        }

        public string Name { get; }
        /// <summary>Linear red, green and blue, from 0 to 1.</summary>
        public Vector3d Colour { get; }
        /// <summary>The texture's file, or empty.</summary>
        public string Texture { get; }
        /// <summary>Metres of ground for each repeat of the texture.</summary>
        public double TextureRepeat { get; }
    }

    /// <summary>
    /// A terrain to ask about, to edit and to stream. It is safe to use from several threads, and its
    /// streams go on working after it is disposed.
    /// </summary>
    public sealed unsafe partial class TalusTerrain : NativeObject
    {
        // Its text is copied, and never read again.
        readonly NativeTerrainDetails details;

        TalusTerrain(NativeTerrain terrain)
        {
            Id = terrain.Id;
            NativeTerrainInfo info = Info;
            IsGlobe = info.IsGlobe;
            Surface = info.Surface;
            Crs = Native.Text(info.Crs);

            var found = new NativeTerrainDetails { StructSize = Native.Size(sizeof(NativeTerrainDetails)) };
            Native.TerrainDetail(this, &found);
            details = found;
            VerticalDatum = Native.Text(found.VerticalDatum);
            Attribution = Native.Text(found.Attribution);

            NativeList list;
            Native.TerrainMaterials(this, sizeof(NativeMaterial), &list);
            Materials = Native.Take(list, sizeof(NativeMaterial), at =>
            {
                var item = (NativeMaterial*)at;
                return new GroundMaterial(Native.Text(item->Name), item->Colour, Native.Text(item->Texture), item->TextureRepeat);
            });
            Native.TerrainWarnings(this, &list);
            Warnings = Native.Take(list, sizeof(byte*), at => Native.Text(*(byte**)at));
            Edits = new TerrainEditor(this);
        }

        public bool IsGlobe { get; }
        public Surface Surface { get; }
        /// <summary>WKT, or empty.</summary>
        public string Crs { get; }
        public string VerticalDatum { get; }
        /// <summary>The imagery's credit, or empty.</summary>
        public string Attribution { get; }
        public IReadOnlyList<GroundMaterial> Materials { get; }
        /// <summary>A sentence for each layer that is out of date.</summary>
        public IReadOnlyList<string> Warnings { get; }
        /// <summary>Only a heightfield can be edited.</summary>
        public TerrainEditor Edits { get; }

        /// <summary>A corner of the bounds in the world, with heights.</summary>
        public Vector3d Low => Info.Low;
        public Vector3d High => Info.High;
        public Vector3d Offset => details.Offset;
        public Vector3d Scale => details.Scale;
        /// <summary>A heightfield's sample (i, j) is at Origin + Spacing * (i, j).</summary>
        public Vector2d Origin => details.Origin;
        public Vector2d Spacing => details.Spacing;
        public Int2 Samples => details.Samples;
        public int FinestLevel => details.FinestLevel;
        public bool HasPaint => details.HasPaint;
        public bool HasInstances => details.HasInstances;
        public bool HasWorld => details.HasWorld;
        public bool HasImagery => details.HasImagery;
        public bool HasPolygons => details.HasPolygons;

        NativeTerrainInfo Info
        {
            get
            {
                var info = new NativeTerrainInfo { StructSize = Native.Size(sizeof(NativeTerrainInfo)) };
                Native.TerrainDescribe(this, &info);
                return info;
            }
        }

        /// <summary>Opens an archive or a folder.</summary>
        public static TalusTerrain Open(string path, TerrainOptions options = default(TerrainOptions))
        {
            NativeTerrainOptions chosen = options.ToNative();
            NativeTerrain terrain;
            fixed (byte* text = Native.Utf8(path)) Native.TerrainOpen(text, &chosen, &terrain);
            return new TalusTerrain(terrain);
        }

        /// <summary>Waits for the source's first answers.</summary>
        public static TalusTerrain Open(TileSource source, TerrainOptions options = default(TerrainOptions))
        {
            if (source == null) throw new ArgumentNullException(nameof(source));
            NativeTerrainOptions chosen = options.ToNative();
            NativeTerrain terrain;
            Native.TerrainFromSource(source, &chosen, &terrain);
            return new TalusTerrain(terrain);
        }

        /// <summary>Copies heights, southern row first, with NaN for holes. Edits may paint the layers.</summary>
        public static TalusTerrain FromHeights(float[] heights, Int2 size, Vector2d spacing,
            IReadOnlyList<GroundMaterial> layers = null, TerrainOptions options = default(TerrainOptions))
        {
            using (var scratch = new Scratch())
            {
                var items = new NativeMaterial[layers?.Count ?? 0];
                for (int i = 0; i < items.Length; ++i)
                {
                    items[i] = new NativeMaterial
                    {
                        Name = scratch.Text(layers[i].Name),
                        Texture = scratch.Text(layers[i].Texture),
                        TextureRepeat = layers[i].TextureRepeat,
                        Colour = layers[i].Colour,
                    };
                }
                NativeTerrainOptions chosen = options.ToNative();
                NativeTerrain terrain;
                fixed (NativeMaterial* first = items)
                {
                    var grid = new NativeGrid
                    {
                        StructSize = Native.Size(sizeof(NativeGrid)),
                        Heights = (float*)scratch.Pin(heights),
                        Count = Native.Size(Native.Length(heights)),
                        Size = size,
                        Spacing = spacing,
                        Layers = first,
                        LayerSize = Native.Size(sizeof(NativeMaterial)),
                        LayerCount = Native.Size(items.Length),
                    };
                    Native.TerrainFromGrid(&grid, &chosen, &terrain);
                }
                return new TalusTerrain(terrain);
            }
        }

        /// <summary>The same ground elsewhere, sharing its tiles and edits. This replaces the placement.</summary>
        public TalusTerrain Placed(Vector3d offset, Vector3d scale = default(Vector3d))
        {
            NativeTerrain placed;
            Native.TerrainPlace(this, &offset.X, &scale.X, &placed);
            return new TalusTerrain(placed);
        }

        /// <summary>Sorted by key, and empty if the terrain lacks the layer.</summary>
        public TileEntry[] Tiles(TileLayer layer = TileLayer.Surface)
        {
            NativeList list;
            Native.TerrainTiles(this, (int)layer, sizeof(TileEntry), &list);
            return Native.Take(list, Layouts.TileEntries);
        }

        /// <summary>Reads a tile now, as a stream with those settings would.</summary>
        public Owned<TileBuffers> ReadTile(TileKey key, StreamSettings settings = null)
        {
            using (var scratch = new Scratch())
            {
                NativeStreamSettings chosen = (settings ?? new StreamSettings()).ToNative(scratch);
                NativeList list;
                Native.TerrainReadTile(this, key, &chosen, sizeof(NativeTileBuffers), &list);
                return Owned<TileBuffers>.From(list, Layouts.Tiles);
            }
        }

        /// <summary>Fills a list with the mesh tiles that the camera wants, near to far. None is read.</summary>
        public void SelectTiles(StreamCamera camera, List<TileKey> tiles)
        {
            camera.StructSize = Native.Size(sizeof(StreamCamera));
            NativeList list;
            Native.TerrainSelectTiles(this, &camera, &list);
            Native.Take(list, Layouts.Keys, tiles);
        }

        internal override void Close(ulong handle) => Native.TerrainClose(new NativeTerrain { Id = handle });
    }
}
