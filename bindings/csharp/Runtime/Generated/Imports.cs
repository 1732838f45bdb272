// bindings/generate_csharp.py writes this file from talus.h.
using System;
using System.Runtime.InteropServices;

namespace Talus
{
    internal static unsafe partial class Native
    {
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern byte* talus_version();

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern byte* talus_message();

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_list_free(NativeList* list);

        internal static void ListFree(NativeList* list)
        {
            Check(talus_list_free(list));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_to_ecef(double* positions, UIntPtr count, double* answers, UIntPtr capacity);

        internal static void ToEcef(double* positions, long count, double* answers, long capacity)
        {
            Check(talus_to_ecef(positions, Size(count), answers, Size(capacity)));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_from_ecef(double* positions, UIntPtr count, double* answers, UIntPtr capacity);

        internal static void FromEcef(double* positions, long count, double* answers, long capacity)
        {
            Check(talus_from_ecef(positions, Size(count), answers, Size(capacity)));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_source_from_callbacks(NativeSourceCallbacks* callbacks, NativeSource* source);

        internal static void SourceFromCallbacks(NativeSourceCallbacks* callbacks, NativeSource* source)
        {
            Check(talus_source_from_callbacks(callbacks, source));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_source_from_folder(byte* path, NativeSource* source);

        internal static void SourceFromFolder(byte* path, NativeSource* source)
        {
            Check(talus_source_from_folder(path, source));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_source_from_memory(NativeFile* files, UIntPtr itemSize, UIntPtr count, NativeSource* source);

        internal static void SourceFromMemory(NativeFile* files, long itemSize, long count, NativeSource* source)
        {
            Check(talus_source_from_memory(files, Size(itemSize), Size(count), source));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_source_from_pack(NativeBytes* pack, NativeFile* files, UIntPtr itemSize, UIntPtr count, NativeSource* source);

        internal static void SourceFromPack(NativeBytes* pack, NativeFile* files, long itemSize, long count, NativeSource* source)
        {
            Check(talus_source_from_pack(pack, files, Size(itemSize), Size(count), source));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_source_from_archive(NativeBytes* archive, NativeSource* source);

        internal static void SourceFromArchive(NativeBytes* archive, NativeSource* source)
        {
            Check(talus_source_from_archive(archive, source));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_source_close(NativeSource source);

        internal static void SourceClose(NativeSource source)
        {
            Check(talus_source_close(source));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_reply_found(NativeReply reply, void* bytes, UIntPtr size);

        internal static void ReplyFound(NativeReply reply, void* bytes, long size)
        {
            Check(talus_reply_found(reply, bytes, Size(size)));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_reply_absent(NativeReply reply);

        internal static void ReplyAbsent(NativeReply reply)
        {
            Check(talus_reply_absent(reply));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_reply_failed(NativeReply reply, byte* cause);

        internal static void ReplyFailed(NativeReply reply, byte* cause)
        {
            Check(talus_reply_failed(reply, cause));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_reply_wanted(NativeReply reply, int* wanted);

        internal static void ReplyWanted(NativeReply reply, int* wanted)
        {
            Check(talus_reply_wanted(reply, wanted));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_open(byte* path, NativeTerrainOptions* options, NativeTerrain* terrain);

        internal static void TerrainOpen(byte* path, NativeTerrainOptions* options, NativeTerrain* terrain)
        {
            Check(talus_terrain_open(path, options, terrain));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_from_heights(float* heights, UIntPtr count, int columns, int rows, double spacing, NativeTerrainOptions* options, NativeTerrain* terrain);

        internal static void TerrainFromHeights(float* heights, long count, int columns, int rows, double spacing, NativeTerrainOptions* options, NativeTerrain* terrain)
        {
            Check(talus_terrain_from_heights(heights, Size(count), columns, rows, spacing, options, terrain));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_from_grid(NativeGrid* grid, NativeTerrainOptions* options, NativeTerrain* terrain);

        internal static void TerrainFromGrid(NativeGrid* grid, NativeTerrainOptions* options, NativeTerrain* terrain)
        {
            Check(talus_terrain_from_grid(grid, options, terrain));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_from_source(NativeSource source, NativeTerrainOptions* options, NativeTerrain* terrain);

        internal static void TerrainFromSource(NativeObject source, NativeTerrainOptions* options, NativeTerrain* terrain)
        {
            Check(talus_terrain_from_source(new NativeSource { Id = source.Id }, options, terrain));
            GC.KeepAlive(source);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_place(NativeTerrain terrain, double* offset, double* scale, NativeTerrain* placed);

        internal static void TerrainPlace(NativeObject terrain, double* offset, double* scale, NativeTerrain* placed)
        {
            Check(talus_terrain_place(new NativeTerrain { Id = terrain.Id }, offset, scale, placed));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_close(NativeTerrain terrain);

        internal static void TerrainClose(NativeTerrain terrain)
        {
            Check(talus_terrain_close(terrain));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_describe(NativeTerrain terrain, NativeTerrainInfo* info);

        internal static void TerrainDescribe(NativeObject terrain, NativeTerrainInfo* info)
        {
            Check(talus_terrain_describe(new NativeTerrain { Id = terrain.Id }, info));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_material(NativeTerrain terrain, int material, byte** name);

        internal static void TerrainMaterial(NativeObject terrain, int material, byte** name)
        {
            Check(talus_terrain_material(new NativeTerrain { Id = terrain.Id }, material, name));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_detail(NativeTerrain terrain, NativeTerrainDetails* details);

        internal static void TerrainDetail(NativeObject terrain, NativeTerrainDetails* details)
        {
            Check(talus_terrain_detail(new NativeTerrain { Id = terrain.Id }, details));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_materials(NativeTerrain terrain, UIntPtr itemSize, NativeList* list);

        internal static void TerrainMaterials(NativeObject terrain, long itemSize, NativeList* list)
        {
            Check(talus_terrain_materials(new NativeTerrain { Id = terrain.Id }, Size(itemSize), list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_warnings(NativeTerrain terrain, NativeList* list);

        internal static void TerrainWarnings(NativeObject terrain, NativeList* list)
        {
            Check(talus_terrain_warnings(new NativeTerrain { Id = terrain.Id }, list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_tiles(NativeTerrain terrain, int layer, UIntPtr itemSize, NativeList* list);

        internal static void TerrainTiles(NativeObject terrain, int layer, long itemSize, NativeList* list)
        {
            Check(talus_terrain_tiles(new NativeTerrain { Id = terrain.Id }, layer, Size(itemSize), list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_heights(NativeTerrain terrain, double* points, UIntPtr count, double* heights, UIntPtr capacity);

        internal static void TerrainHeights(NativeObject terrain, double* points, long count, double* heights, long capacity)
        {
            Check(talus_terrain_heights(new NativeTerrain { Id = terrain.Id }, points, Size(count), heights, Size(capacity)));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_grounds(NativeTerrain terrain, double* points, UIntPtr count, GroundPoint* grounds, UIntPtr capacity);

        internal static void TerrainGrounds(NativeObject terrain, double* points, long count, GroundPoint* grounds, long capacity)
        {
            Check(talus_terrain_grounds(new NativeTerrain { Id = terrain.Id }, points, Size(count), grounds, Size(capacity)));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_ray_casts(NativeTerrain terrain, GroundRay* rays, UIntPtr count, double* distances, UIntPtr capacity);

        internal static void TerrainRayCasts(NativeObject terrain, GroundRay* rays, long count, double* distances, long capacity)
        {
            Check(talus_terrain_ray_casts(new NativeTerrain { Id = terrain.Id }, rays, Size(count), distances, Size(capacity)));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_bilinear_heights(NativeTerrain terrain, double* points, UIntPtr count, double* heights, UIntPtr capacity);

        internal static void TerrainBilinearHeights(NativeObject terrain, double* points, long count, double* heights, long capacity)
        {
            Check(talus_terrain_bilinear_heights(new NativeTerrain { Id = terrain.Id }, points, Size(count), heights, Size(capacity)));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_ray_hits(NativeTerrain terrain, GroundRay* rays, UIntPtr count, GroundHit* hits, UIntPtr itemSize, UIntPtr capacity);

        internal static void TerrainRayHits(NativeObject terrain, GroundRay* rays, long count, GroundHit* hits, long itemSize, long capacity)
        {
            Check(talus_terrain_ray_hits(new NativeTerrain { Id = terrain.Id }, rays, Size(count), hits, Size(itemSize), Size(capacity)));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_lines_of_sight(NativeTerrain terrain, double* @from, double* to, UIntPtr count, byte* answers, UIntPtr capacity);

        internal static void TerrainLinesOfSight(NativeObject terrain, double* @from, double* to, long count, byte* answers, long capacity)
        {
            Check(talus_terrain_lines_of_sight(new NativeTerrain { Id = terrain.Id }, @from, to, Size(count), answers, Size(capacity)));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_height_range(NativeTerrain terrain, GroundArea* area, int coarsestLevel, HeightRange* range);

        internal static void TerrainHeightRange(NativeObject terrain, GroundArea* area, int coarsestLevel, HeightRange* range)
        {
            Check(talus_terrain_height_range(new NativeTerrain { Id = terrain.Id }, area, coarsestLevel, range));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrains_at(NativeTerrain* terrains, UIntPtr terrainCount, double* points, UIntPtr count, int* answers, UIntPtr capacity);

        internal static void TerrainsAt(NativeTerrain* terrains, long terrainCount, double* points, long count, int* answers, long capacity)
        {
            Check(talus_terrains_at(terrains, Size(terrainCount), points, Size(count), answers, Size(capacity)));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrains_ray_hits(NativeTerrain* terrains, UIntPtr terrainCount, GroundRay* rays, UIntPtr count, GroundHit* hits, UIntPtr itemSize, UIntPtr capacity);

        internal static void TerrainsRayHits(NativeTerrain* terrains, long terrainCount, GroundRay* rays, long count, GroundHit* hits, long itemSize, long capacity)
        {
            Check(talus_terrains_ray_hits(terrains, Size(terrainCount), rays, Size(count), hits, Size(itemSize), Size(capacity)));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_executor_from_threads(int count, NativeExecutor* executor);

        internal static void ExecutorFromThreads(int count, NativeExecutor* executor)
        {
            Check(talus_executor_from_threads(count, executor));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_executor_from_callbacks(NativeExecutorCallbacks* callbacks, NativeExecutor* executor);

        internal static void ExecutorFromCallbacks(NativeExecutorCallbacks* callbacks, NativeExecutor* executor)
        {
            Check(talus_executor_from_callbacks(callbacks, executor));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_executor_close(NativeExecutor executor);

        internal static void ExecutorClose(NativeExecutor executor)
        {
            Check(talus_executor_close(executor));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_load_run(NativeLoad load);

        internal static void LoadRun(NativeLoad load)
        {
            Check(talus_load_run(load));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_stream_open(NativeTerrain terrain, NativeStreamOptions* options, NativeStream* stream);

        internal static void StreamOpen(NativeObject terrain, NativeStreamOptions* options, NativeStream* stream)
        {
            Check(talus_stream_open(new NativeTerrain { Id = terrain.Id }, options, stream));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_stream_open_with(NativeTerrain terrain, NativeStreamSettings* settings, NativeStream* stream);

        internal static void StreamOpenWith(NativeObject terrain, NativeStreamSettings* settings, NativeStream* stream)
        {
            Check(talus_stream_open_with(new NativeTerrain { Id = terrain.Id }, settings, stream));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_stream_open_water(NativeWaterSettings* settings, NativeStream* stream);

        internal static void StreamOpenWater(NativeWaterSettings* settings, NativeStream* stream)
        {
            Check(talus_stream_open_water(settings, stream));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_stream_close(NativeStream stream);

        internal static void StreamClose(NativeStream stream)
        {
            Check(talus_stream_close(stream));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_stream_update(NativeStream stream, NativeView* view, NativeUpdate* update);

        internal static void StreamUpdate(NativeObject stream, NativeView* view, NativeUpdate* update)
        {
            Check(talus_stream_update(new NativeStream { Id = stream.Id }, view, update));
            GC.KeepAlive(stream);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_stream_update_with(NativeStream stream, StreamCamera* camera, NativeUpdate* update);

        internal static void StreamUpdateWith(NativeObject stream, StreamCamera* camera, NativeUpdate* update)
        {
            Check(talus_stream_update_with(new NativeStream { Id = stream.Id }, camera, update));
            GC.KeepAlive(stream);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_stream_describe(NativeStream stream, NativeStreamInfo* info);

        internal static void StreamDescribe(NativeObject stream, NativeStreamInfo* info)
        {
            Check(talus_stream_describe(new NativeStream { Id = stream.Id }, info));
            GC.KeepAlive(stream);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_stream_arrived(NativeStream stream, UIntPtr itemSize, NativeList* list);

        internal static void StreamArrived(NativeObject stream, long itemSize, NativeList* list)
        {
            Check(talus_stream_arrived(new NativeStream { Id = stream.Id }, Size(itemSize), list));
            GC.KeepAlive(stream);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_stream_changed(NativeStream stream, UIntPtr itemSize, NativeList* list);

        internal static void StreamChanged(NativeObject stream, long itemSize, NativeList* list)
        {
            Check(talus_stream_changed(new NativeStream { Id = stream.Id }, Size(itemSize), list));
            GC.KeepAlive(stream);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_stream_failures(NativeStream stream, UIntPtr itemSize, NativeList* list);

        internal static void StreamFailures(NativeObject stream, long itemSize, NativeList* list)
        {
            Check(talus_stream_failures(new NativeStream { Id = stream.Id }, Size(itemSize), list));
            GC.KeepAlive(stream);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_stream_confirm(NativeStream stream, long key);

        internal static void StreamConfirm(NativeObject stream, TileKey key)
        {
            Check(talus_stream_confirm(new NativeStream { Id = stream.Id }, key.Packed));
            GC.KeepAlive(stream);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_stream_set_stitch(NativeStream stream, int stitch);

        internal static void StreamSetStitch(NativeObject stream, int stitch)
        {
            Check(talus_stream_set_stitch(new NativeStream { Id = stream.Id }, stitch));
            GC.KeepAlive(stream);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_stream_heights(NativeStream stream, double* points, UIntPtr count, double* heights, UIntPtr capacity);

        internal static void StreamHeights(NativeObject stream, double* points, long count, double* heights, long capacity)
        {
            Check(talus_stream_heights(new NativeStream { Id = stream.Id }, points, Size(count), heights, Size(capacity)));
            GC.KeepAlive(stream);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_stream_vertices(NativeStream stream, UIntPtr patch, double* positions, UIntPtr capacity);

        internal static void StreamVertices(NativeObject stream, long patch, double* positions, long capacity)
        {
            Check(talus_stream_vertices(new NativeStream { Id = stream.Id }, Size(patch), positions, Size(capacity)));
            GC.KeepAlive(stream);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_stream_seam(NativeStream first, NativeStream second, NativeList* list);

        internal static void StreamSeam(NativeObject first, NativeObject second, NativeList* list)
        {
            Check(talus_stream_seam(new NativeStream { Id = first.Id }, new NativeStream { Id = second.Id }, list));
            GC.KeepAlive(first);
            GC.KeepAlive(second);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_patch_indices(int patchQuads, int coarserEdges, NativeList* list);

        internal static void PatchIndices(int patchQuads, int coarserEdges, NativeList* list)
        {
            Check(talus_patch_indices(patchQuads, coarserEdges, list));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_stream_vertex_blocks(NativeStream stream, int limit, UIntPtr itemSize, NativeList* list);

        internal static void StreamVertexBlocks(NativeObject stream, int limit, long itemSize, NativeList* list)
        {
            Check(talus_stream_vertex_blocks(new NativeStream { Id = stream.Id }, limit, Size(itemSize), list));
            GC.KeepAlive(stream);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_stream_block_indices(NativeStream stream, int limit, UIntPtr patch, UIntPtr* block, uint* indices, UIntPtr capacity, UIntPtr* count);

        internal static void StreamBlockIndices(NativeObject stream, int limit, long patch, UIntPtr* block, uint* indices, long capacity, UIntPtr* count)
        {
            Check(talus_stream_block_indices(new NativeStream { Id = stream.Id }, limit, Size(patch), block, indices, Size(capacity), count));
            GC.KeepAlive(stream);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_read_tile(NativeTerrain terrain, long key, NativeStreamSettings* settings, UIntPtr itemSize, NativeList* list);

        internal static void TerrainReadTile(NativeObject terrain, TileKey key, NativeStreamSettings* settings, long itemSize, NativeList* list)
        {
            Check(talus_terrain_read_tile(new NativeTerrain { Id = terrain.Id }, key.Packed, settings, Size(itemSize), list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_select_tiles(NativeTerrain terrain, StreamCamera* camera, NativeList* list);

        internal static void TerrainSelectTiles(NativeObject terrain, StreamCamera* camera, NativeList* list)
        {
            Check(talus_terrain_select_tiles(new NativeTerrain { Id = terrain.Id }, camera, list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_edit_dig(NativeTerrain terrain, Crater* crater, SampleBox* changed);

        internal static void EditDig(NativeObject terrain, Crater* crater, SampleBox* changed)
        {
            Check(talus_edit_dig(new NativeTerrain { Id = terrain.Id }, crater, changed));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_edit_raise(NativeTerrain terrain, Brush* brush, double metres, SampleBox* changed);

        internal static void EditRaise(NativeObject terrain, Brush* brush, double metres, SampleBox* changed)
        {
            Check(talus_edit_raise(new NativeTerrain { Id = terrain.Id }, brush, metres, changed));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_edit_flatten(NativeTerrain terrain, Brush* brush, double height, double strength, SampleBox* changed);

        internal static void EditFlatten(NativeObject terrain, Brush* brush, double height, double strength, SampleBox* changed)
        {
            Check(talus_edit_flatten(new NativeTerrain { Id = terrain.Id }, brush, height, strength, changed));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_edit_smooth(NativeTerrain terrain, Brush* brush, double strength, SampleBox* changed);

        internal static void EditSmooth(NativeObject terrain, Brush* brush, double strength, SampleBox* changed)
        {
            Check(talus_edit_smooth(new NativeTerrain { Id = terrain.Id }, brush, strength, changed));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_edit_paint(NativeTerrain terrain, Brush* brush, int material, double strength, SampleBox* changed);

        internal static void EditPaint(NativeObject terrain, Brush* brush, int material, double strength, SampleBox* changed)
        {
            Check(talus_edit_paint(new NativeTerrain { Id = terrain.Id }, brush, material, strength, changed));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_edit_cut_hole(NativeTerrain terrain, Brush* brush, SampleBox* changed);

        internal static void EditCutHole(NativeObject terrain, Brush* brush, SampleBox* changed)
        {
            Check(talus_edit_cut_hole(new NativeTerrain { Id = terrain.Id }, brush, changed));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_edit_fill_hole(NativeTerrain terrain, Brush* brush, SampleBox* changed);

        internal static void EditFillHole(NativeObject terrain, Brush* brush, SampleBox* changed)
        {
            Check(talus_edit_fill_hole(new NativeTerrain { Id = terrain.Id }, brush, changed));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_edit_samples_in(NativeTerrain terrain, GroundArea* area, SampleBox* box);

        internal static void EditSamplesIn(NativeObject terrain, GroundArea* area, SampleBox* box)
        {
            Check(talus_edit_samples_in(new NativeTerrain { Id = terrain.Id }, area, box));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_edit_read_heights(NativeTerrain terrain, SampleBox* box, double* heights, UIntPtr capacity);

        internal static void EditReadHeights(NativeObject terrain, SampleBox* box, double* heights, long capacity)
        {
            Check(talus_edit_read_heights(new NativeTerrain { Id = terrain.Id }, box, heights, Size(capacity)));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_edit_write_heights(NativeTerrain terrain, SampleBox* box, double* heights, UIntPtr count, SampleBox* changed);

        internal static void EditWriteHeights(NativeObject terrain, SampleBox* box, double* heights, long count, SampleBox* changed)
        {
            Check(talus_edit_write_heights(new NativeTerrain { Id = terrain.Id }, box, heights, Size(count), changed));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_edit_read_paint(NativeTerrain terrain, SampleBox* box, byte* weights, UIntPtr capacity);

        internal static void EditReadPaint(NativeObject terrain, SampleBox* box, byte* weights, long capacity)
        {
            Check(talus_edit_read_paint(new NativeTerrain { Id = terrain.Id }, box, weights, Size(capacity)));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_edit_write_paint(NativeTerrain terrain, SampleBox* box, byte* weights, UIntPtr count, SampleBox* changed);

        internal static void EditWritePaint(NativeObject terrain, SampleBox* box, byte* weights, long count, SampleBox* changed)
        {
            Check(talus_edit_write_paint(new NativeTerrain { Id = terrain.Id }, box, weights, Size(count), changed));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_edit_version(NativeTerrain terrain, ulong* version);

        internal static void EditVersion(NativeObject terrain, ulong* version)
        {
            Check(talus_edit_version(new NativeTerrain { Id = terrain.Id }, version));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_edit_changes(NativeTerrain terrain, ulong* version, UIntPtr itemSize, NativeList* list);

        internal static void EditChanges(NativeObject terrain, ulong* version, long itemSize, NativeList* list)
        {
            Check(talus_edit_changes(new NativeTerrain { Id = terrain.Id }, version, Size(itemSize), list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_edit_checkpoint(NativeTerrain terrain, NativeCheckpoint* checkpoint);

        internal static void EditCheckpoint(NativeObject terrain, NativeCheckpoint* checkpoint)
        {
            Check(talus_edit_checkpoint(new NativeTerrain { Id = terrain.Id }, checkpoint));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_edit_restore(NativeTerrain terrain, NativeCheckpoint checkpoint, SampleBox* changed);

        internal static void EditRestore(NativeObject terrain, NativeObject checkpoint, SampleBox* changed)
        {
            Check(talus_edit_restore(new NativeTerrain { Id = terrain.Id }, new NativeCheckpoint { Id = checkpoint.Id }, changed));
            GC.KeepAlive(terrain);
            GC.KeepAlive(checkpoint);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_checkpoint_close(NativeCheckpoint checkpoint);

        internal static void CheckpointClose(NativeCheckpoint checkpoint)
        {
            Check(talus_checkpoint_close(checkpoint));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_edit_revert(NativeTerrain terrain, SampleBox* changed);

        internal static void EditRevert(NativeObject terrain, SampleBox* changed)
        {
            Check(talus_edit_revert(new NativeTerrain { Id = terrain.Id }, changed));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_edit_save(NativeTerrain terrain, NativeList* list);

        internal static void EditSave(NativeObject terrain, NativeList* list)
        {
            Check(talus_edit_save(new NativeTerrain { Id = terrain.Id }, list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_edit_load(NativeTerrain terrain, void* saved, UIntPtr size, SampleBox* changed);

        internal static void EditLoad(NativeObject terrain, void* saved, long size, SampleBox* changed)
        {
            Check(talus_edit_load(new NativeTerrain { Id = terrain.Id }, saved, Size(size), changed));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_collision_heightfield(NativeTerrain terrain, GroundArea* area, double spacing, UIntPtr itemSize, NativeList* list);

        internal static void TerrainCollisionHeightfield(NativeObject terrain, GroundArea* area, double spacing, long itemSize, NativeList* list)
        {
            Check(talus_terrain_collision_heightfield(new NativeTerrain { Id = terrain.Id }, area, spacing, Size(itemSize), list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_collision_mesh(NativeTerrain terrain, GroundArea* area, UIntPtr itemSize, NativeList* list);

        internal static void TerrainCollisionMesh(NativeObject terrain, GroundArea* area, long itemSize, NativeList* list)
        {
            Check(talus_terrain_collision_mesh(new NativeTerrain { Id = terrain.Id }, area, Size(itemSize), list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_collision_stream_open(NativeTerrain terrain, NativeCollisionSettings* settings, NativeCollisionStream* stream);

        internal static void CollisionStreamOpen(NativeObject terrain, NativeCollisionSettings* settings, NativeCollisionStream* stream)
        {
            Check(talus_collision_stream_open(new NativeTerrain { Id = terrain.Id }, settings, stream));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_collision_stream_close(NativeCollisionStream stream);

        internal static void CollisionStreamClose(NativeCollisionStream stream)
        {
            Check(talus_collision_stream_close(stream));
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_collision_stream_update(NativeCollisionStream stream, CollisionFocus* foci, UIntPtr itemSize, UIntPtr count, NativeCollisionUpdate* update);

        internal static void CollisionStreamUpdate(NativeObject stream, CollisionFocus* foci, long itemSize, long count, NativeCollisionUpdate* update)
        {
            Check(talus_collision_stream_update(new NativeCollisionStream { Id = stream.Id }, foci, Size(itemSize), Size(count), update));
            GC.KeepAlive(stream);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_collision_stream_arrived(NativeCollisionStream stream, UIntPtr itemSize, NativeList* list);

        internal static void CollisionStreamArrived(NativeObject stream, long itemSize, NativeList* list)
        {
            Check(talus_collision_stream_arrived(new NativeCollisionStream { Id = stream.Id }, Size(itemSize), list));
            GC.KeepAlive(stream);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_collision_stream_changed(NativeCollisionStream stream, UIntPtr itemSize, NativeList* list);

        internal static void CollisionStreamChanged(NativeObject stream, long itemSize, NativeList* list)
        {
            Check(talus_collision_stream_changed(new NativeCollisionStream { Id = stream.Id }, Size(itemSize), list));
            GC.KeepAlive(stream);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_collision_stream_failures(NativeCollisionStream stream, UIntPtr itemSize, NativeList* list);

        internal static void CollisionStreamFailures(NativeObject stream, long itemSize, NativeList* list)
        {
            Check(talus_collision_stream_failures(new NativeCollisionStream { Id = stream.Id }, Size(itemSize), list));
            GC.KeepAlive(stream);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_collision_stream_ready(NativeCollisionStream stream, CollisionFocus* focus, UIntPtr itemSize, int* ready);

        internal static void CollisionStreamReady(NativeObject stream, CollisionFocus* focus, long itemSize, int* ready)
        {
            Check(talus_collision_stream_ready(new NativeCollisionStream { Id = stream.Id }, focus, Size(itemSize), ready));
            GC.KeepAlive(stream);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_paint_weights(NativeTerrain terrain, double* points, UIntPtr count, float* weights, UIntPtr capacity);

        internal static void TerrainPaintWeights(NativeObject terrain, double* points, long count, float* weights, long capacity)
        {
            Check(talus_terrain_paint_weights(new NativeTerrain { Id = terrain.Id }, points, Size(count), weights, Size(capacity)));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_splatmaps(NativeTerrain terrain, long key, UIntPtr mostLayers, UIntPtr itemSize, NativeList* list);

        internal static void TerrainSplatmaps(NativeObject terrain, TileKey key, long mostLayers, long itemSize, NativeList* list)
        {
            Check(talus_terrain_splatmaps(new NativeTerrain { Id = terrain.Id }, key.Packed, Size(mostLayers), Size(itemSize), list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_instance_kinds(NativeTerrain terrain, UIntPtr itemSize, NativeList* list);

        internal static void TerrainInstanceKinds(NativeObject terrain, long itemSize, NativeList* list)
        {
            Check(talus_terrain_instance_kinds(new NativeTerrain { Id = terrain.Id }, Size(itemSize), list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_instances_in(NativeTerrain terrain, GroundArea* area, UIntPtr itemSize, NativeList* list);

        internal static void TerrainInstancesIn(NativeObject terrain, GroundArea* area, long itemSize, NativeList* list)
        {
            Check(talus_terrain_instances_in(new NativeTerrain { Id = terrain.Id }, area, Size(itemSize), list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_instances_of(NativeTerrain terrain, long key, UIntPtr itemSize, NativeList* list);

        internal static void TerrainInstancesOf(NativeObject terrain, TileKey key, long itemSize, NativeList* list)
        {
            Check(talus_terrain_instances_of(new NativeTerrain { Id = terrain.Id }, key.Packed, Size(itemSize), list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_world_materials(NativeTerrain terrain, UIntPtr itemSize, NativeList* list);

        internal static void TerrainWorldMaterials(NativeObject terrain, long itemSize, NativeList* list)
        {
            Check(talus_terrain_world_materials(new NativeTerrain { Id = terrain.Id }, Size(itemSize), list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_world_meshes(NativeTerrain terrain, long key, UIntPtr itemSize, NativeList* list);

        internal static void TerrainWorldMeshes(NativeObject terrain, TileKey key, long itemSize, NativeList* list)
        {
            Check(talus_terrain_world_meshes(new NativeTerrain { Id = terrain.Id }, key.Packed, Size(itemSize), list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_roads(NativeTerrain terrain, long key, UIntPtr itemSize, NativeList* list);

        internal static void TerrainRoads(NativeObject terrain, TileKey key, long itemSize, NativeList* list)
        {
            Check(talus_terrain_roads(new NativeTerrain { Id = terrain.Id }, key.Packed, Size(itemSize), list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_water_heights(NativeTerrain terrain, double* points, UIntPtr count, double reach, double* heights, UIntPtr capacity);

        internal static void TerrainWaterHeights(NativeObject terrain, double* points, long count, double reach, double* heights, long capacity)
        {
            Check(talus_terrain_water_heights(new NativeTerrain { Id = terrain.Id }, points, Size(count), reach, heights, Size(capacity)));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_water_range(NativeTerrain terrain, GroundArea* area, HeightRange* range);

        internal static void TerrainWaterRange(NativeObject terrain, GroundArea* area, HeightRange* range)
        {
            Check(talus_terrain_water_range(new NativeTerrain { Id = terrain.Id }, area, range));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_image(NativeTerrain terrain, long key, UIntPtr itemSize, NativeList* list);

        internal static void TerrainImage(NativeObject terrain, TileKey key, long itemSize, NativeList* list)
        {
            Check(talus_terrain_image(new NativeTerrain { Id = terrain.Id }, key.Packed, Size(itemSize), list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_image_at(NativeTerrain terrain, double* point, int level, UIntPtr itemSize, NativeList* list);

        internal static void TerrainImageAt(NativeObject terrain, double* point, int level, long itemSize, NativeList* list)
        {
            Check(talus_terrain_image_at(new NativeTerrain { Id = terrain.Id }, point, level, Size(itemSize), list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_polygon_at(NativeTerrain terrain, double* point, int* found, NativeList* list);

        internal static void TerrainPolygonAt(NativeObject terrain, double* point, int* found, NativeList* list)
        {
            Check(talus_terrain_polygon_at(new NativeTerrain { Id = terrain.Id }, point, found, list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_polygon_nodes(NativeTerrain terrain, UIntPtr itemSize, NativeList* list);

        internal static void TerrainPolygonNodes(NativeObject terrain, long itemSize, NativeList* list)
        {
            Check(talus_terrain_polygon_nodes(new NativeTerrain { Id = terrain.Id }, Size(itemSize), list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_polygon_volumes(NativeTerrain terrain, UIntPtr node, UIntPtr itemSize, NativeList* list);

        internal static void TerrainPolygonVolumes(NativeObject terrain, long node, long itemSize, NativeList* list)
        {
            Check(talus_terrain_polygon_volumes(new NativeTerrain { Id = terrain.Id }, Size(node), Size(itemSize), list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_drape_line(NativeTerrain terrain, double* points, UIntPtr count, double tolerance, UIntPtr itemSize, NativeList* list);

        internal static void TerrainDrapeLine(NativeObject terrain, double* points, long count, double tolerance, long itemSize, NativeList* list)
        {
            Check(talus_terrain_drape_line(new NativeTerrain { Id = terrain.Id }, points, Size(count), tolerance, Size(itemSize), list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_drape_ribbon(NativeTerrain terrain, double* points, UIntPtr count, double width, UIntPtr itemSize, NativeList* list);

        internal static void TerrainDrapeRibbon(NativeObject terrain, double* points, long count, double width, long itemSize, NativeList* list)
        {
            Check(talus_terrain_drape_ribbon(new NativeTerrain { Id = terrain.Id }, points, Size(count), width, Size(itemSize), list));
            GC.KeepAlive(terrain);
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern TalusStatus talus_terrain_drape_triangles(NativeTerrain terrain, double* points, UIntPtr count, UIntPtr itemSize, NativeList* list);

        internal static void TerrainDrapeTriangles(NativeObject terrain, double* points, long count, long itemSize, NativeList* list)
        {
            Check(talus_terrain_drape_triangles(new NativeTerrain { Id = terrain.Id }, points, Size(count), Size(itemSize), list));
            GC.KeepAlive(terrain);
        }
    }
}
