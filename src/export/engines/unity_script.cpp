#include "export/engines/editor_scripts.h"

namespace talus {

constexpr std::string_view unity_script =
    R"script(// Builds the terrains of a talus export: Tools > Talus > Import Terrain.
//
// A layer takes its texture from the export, and a kind of tree or grass the prefab that import.json
// names as an asset path. Otherwise they get a plain colour and a simple shape, which you can replace
// afterwards. Roads, water and buildings need a glTF importer in the project: glTFast or UnityGLTF.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;

public static class TalusImporter
{
    [Serializable] public class Layer { public string name, texture; public float repeat; public float[] colour; }
    [Serializable] public class Kind { public string name, shape, model; public float height; public float[] colour; }
    [Serializable] public class Feature { public string gltf, part; }
    [Serializable] public class Engine { public string name; public float[] size; }
    [Serializable] public class Tile
    {
        public string file, holes, colour;
        public string[] alphamaps;
        public int width, column, row;
        public float[] position;
    }
    [Serializable] public class Export { public Tile[] tiles; public Layer[] layers; public Kind[] kinds; public Feature[] features; public Engine engine; }

    [MenuItem("Tools/Talus/Import Terrain")]
    static void Import()
    {
        string path = EditorUtility.OpenFilePanel("Pick import.json", Application.dataPath, "json");
        if (string.IsNullOrEmpty(path)) return;
        string folder = Path.GetDirectoryName(path);
        Export export = JsonUtility.FromJson<Export>(File.ReadAllText(path));
        if (export.engine.name != "unity") throw new InvalidDataException(path + " is not an export for Unity.");
        string assets = AssetDatabase.GUIDToAssetPath(AssetDatabase.CreateFolder("Assets", "Talus Terrain"));
        TerrainLayer[] layers = export.layers.Select((layer, i) => MakeLayer(layer, folder, assets + "/layer" + i)).ToArray();
        GameObject[] prefabs = export.kinds.Select((kind, i) => MakeKind(kind, assets + "/kind" + i)).ToArray();
        int[] grasses = Enumerable.Range(0, prefabs.Length).Where(i => export.kinds[i].shape == "grass").ToArray();
        int[] trees = Enumerable.Range(0, prefabs.Length).Except(grasses).ToArray();
        bool usesImagery = !string.IsNullOrEmpty(export.tiles[0].colour) && (layers.Length == 0 ||
            EditorUtility.DisplayDialog("Talus", "Colour the ground with the imagery, or with the paint layers?", "Imagery", "Paint"));

        var root = new GameObject("Talus Terrain");
        var terrains = new Dictionary<Vector2Int, Terrain>();
        foreach (Tile tile in export.tiles)
        {
            // Alphamaps are saved only if the asset exists first, and the size follows the resolution.
            var data = new TerrainData { heightmapResolution = tile.width };
            AssetDatabase.CreateAsset(data, assets + "/terrain_" + tile.column + "_" + tile.row + ".asset");
            data.size = ToVector(export.engine.size);
            SetHeights(data, Path.Combine(folder, tile.file), tile.width);
            if (usesImagery) SetImagery(data, Path.Combine(folder, tile.colour), assets + "/colour_" + tile.column + "_" + tile.row);
            else if (layers.Length > 0) SetLayers(data, layers, folder, tile);
            if (!string.IsNullOrEmpty(tile.holes)) SetHoles(data, Path.Combine(folder, tile.holes), tile.width - 1);
            string table = "_" + tile.column + "_" + tile.row + ".csv";
            data.treePrototypes = trees.Select(kind => new TreePrototype { prefab = prefabs[kind] }).ToArray();
            data.SetTreeInstances(ReadRows(Path.Combine(folder, "trees" + table)).Select(row => ToTree(row, trees)).ToArray(), false);
            if (grasses.Length > 0) SetDetails(data, ReadRows(Path.Combine(folder, "details" + table)), grasses, prefabs);

            GameObject terrain = Terrain.CreateTerrainGameObject(data);
            terrain.transform.SetParent(root.transform);
            terrain.transform.position = ToVector(tile.position);
            terrains[new Vector2Int(tile.column, tile.row)] = terrain.GetComponent<Terrain>();
        }
        foreach (var entry in terrains)
        {
            Func<Vector2Int, Terrain> beside = step => terrains.ContainsKey(entry.Key + step) ? terrains[entry.Key + step] : null;
            entry.Value.allowAutoConnect = true;
            entry.Value.SetNeighbors(beside(Vector2Int.left), beside(Vector2Int.up), beside(Vector2Int.right), beside(Vector2Int.down));
        }
        foreach (Feature feature in export.features) AddFeature(feature, folder, assets, root);
        AssetDatabase.SaveAssets();
    }

    static Vector3 ToVector(float[] values) => new Vector3(values[0], values[1], values[2]);

    static Color ToColour(float[] linear, float alpha) => new Color(linear[0], linear[1], linear[2], alpha).gamma;

    static void SetHeights(TerrainData data, string path, int side)
    {
        byte[] bytes = File.ReadAllBytes(path);
        var heights = new float[side, side];
        for (int i = 0; i < side * side; i++) heights[i / side, i % side] = (bytes[2 * i] + 256 * bytes[2 * i + 1]) / 65536f;
        data.SetHeights(0, 0, heights);
    }

    // The southern row comes first. The file is read directly, so no import setting alters it.
    static Color32[] ReadPixels(string path)
    {
        var texture = new Texture2D(2, 2, TextureFormat.RGBA32, false, true);
        texture.LoadImage(File.ReadAllBytes(path));
        Color32[] pixels = texture.GetPixels32();
        UnityEngine.Object.DestroyImmediate(texture);
        return pixels;
    }

    static void SetLayers(TerrainData data, TerrainLayer[] layers, string folder, Tile tile)
    {
        int side = tile.width - 1;
        data.alphamapResolution = side;
        data.terrainLayers = layers;
        Color32[][] maps = tile.alphamaps.Select(file => ReadPixels(Path.Combine(folder, file))).ToArray();
        var weights = new float[side, side, layers.Length];
        for (int i = 0; i < side * side; i++)
            for (int layer = 0; layer < layers.Length; layer++)
                weights[i / side, i % side, layer] = maps[layer / 4][i][layer % 4] / 255f;
        data.SetAlphamaps(0, 0, weights);
    }

    // One layer, whose texture covers the terrain once.
    static void SetImagery(TerrainData data, string path, string stem)
    {
        Texture2D texture = ImportAsset<Texture2D>(path, stem);
        var importer = (TextureImporter)AssetImporter.GetAtPath(AssetDatabase.GetAssetPath(texture));
        importer.wrapMode = TextureWrapMode.Clamp;
        importer.maxTextureSize = 16384;
        importer.SaveAndReimport();
        var layer = new TerrainLayer { diffuseTexture = texture, tileSize = new Vector2(data.size.x, data.size.z) };
        AssetDatabase.CreateAsset(layer, stem + ".terrainlayer");
        data.terrainLayers = new[] { layer };
    }

    static void SetHoles(TerrainData data, string path, int side)
    {
        Color32[] pixels = ReadPixels(path);
        var solid = new bool[side, side];
        for (int i = 0; i < side * side; i++) solid[i / side, i % side] = pixels[i].r < 128;
        data.SetHoles(0, 0, solid);
    }

    // Each row is a kind, a position as fractions of the terrain's size, a rotation and a scale.
    static float[][] ReadRows(string path)
    {
        if (!File.Exists(path)) return new float[0][];
        return File.ReadLines(path).Skip(1)
            .Select(line => line.Split(',').Select(cell => float.Parse(cell, CultureInfo.InvariantCulture)).ToArray()).ToArray();
    }

    static TreeInstance ToTree(float[] row, int[] kinds)
    {
        return new TreeInstance
        {
            prototypeIndex = Array.IndexOf(kinds, (int)row[0]),
            position = new Vector3(row[1], row[2], row[3]),
            rotation = row[4],
            widthScale = row[5],
            heightScale = row[5],
            color = Color.white,
            lightmapColor = Color.white,
        };
    }

    // Unity keeps only a count for each cell, and places that many within it.
    static void SetDetails(TerrainData data, float[][] rows, int[] kinds, GameObject[] prefabs)
    {
        int side = Mathf.Clamp(Mathf.NextPowerOfTwo(Mathf.CeilToInt(data.size.x)), 32, 2048);
        data.SetDetailResolution(side, 32);
#if UNITY_2022_2_OR_NEWER
        data.SetDetailScatterMode(DetailScatterMode.InstanceCountMode);
        int most = data.maxDetailScatterPerRes;
#else
        int most = 16;
#endif
        ILookup<int, float[]> byKind = rows.ToLookup(row => (int)row[0]);
        data.detailPrototypes = kinds.Select(kind => MakeDetail(prefabs[kind], byKind[kind])).ToArray();
        int crowded = 0;
        for (int layer = 0; layer < kinds.Length; layer++)
        {
            var counts = new int[side, side];
            foreach (float[] row in byKind[kinds[layer]])
            {
                int x = Math.Min((int)(row[1] * side), side - 1), z = Math.Min((int)(row[3] * side), side - 1);
                if (counts[z, x] < most) counts[z, x]++;
                else crowded++;
            }
            data.SetDetailLayer(0, 0, layer, counts);
        }
        if (crowded > 0) Debug.LogWarning("talus: " + crowded + " tufts of grass did not fit their cells. Export with a smaller --tile-size.");
    }

    // Instanced meshes are the one kind of detail that every render pipeline draws.
    static DetailPrototype MakeDetail(GameObject prefab, IEnumerable<float[]> rows)
    {
        float[] scales = rows.Select(row => row[5]).DefaultIfEmpty(1).ToArray();
        return new DetailPrototype
        {
            prototype = prefab,
            usePrototypeMesh = true,
            useInstancing = true,
            renderMode = DetailRenderMode.VertexLit,
            minWidth = scales.Min(),
            maxWidth = scales.Max(),
            minHeight = scales.Min(),
            maxHeight = scales.Max(),
            healthyColor = Color.white,
            dryColor = Color.white,
        };
    }

    static void AddFeature(Feature feature, string folder, string assets, GameObject root)
    {
        string name = Path.GetFileNameWithoutExtension(feature.gltf);
        GameObject model = ImportAsset<GameObject>(Path.Combine(folder, feature.gltf), assets + "/feature_" + name);
        if (model == null)
        {
            Debug.LogWarning("talus: " + feature.gltf + " was left out. Install glTFast or UnityGLTF, and import again.");
            return;
        }
        // The importers mirror X where the terrain mirrors Z, which differs by half a turn. A parent
        // takes the turn, since a model of one node has that node's own position.
        var turned = new GameObject(name);
        turned.transform.SetParent(root.transform, false);
        turned.transform.localRotation = Quaternion.Euler(0, 180, 0);
        var placed = (GameObject)PrefabUtility.InstantiatePrefab(model);
        placed.transform.SetParent(turned.transform, false);
        if (feature.part != "roads" && feature.part != "buildings") return;
        foreach (MeshFilter filter in placed.GetComponentsInChildren<MeshFilter>())
            filter.gameObject.AddComponent<MeshCollider>().sharedMesh = filter.sharedMesh;
    }

    // Unity loads assets only from inside the project, and the export may lie outside it.
    static T ImportAsset<T>(string path, string stem) where T : UnityEngine.Object
    {
        if (!File.Exists(path)) return null;
        string asset = stem + Path.GetExtension(path);
        File.Copy(path, asset, true);
        AssetDatabase.ImportAsset(asset);
        return AssetDatabase.LoadAssetAtPath<T>(asset);
    }

    static TerrainLayer MakeLayer(Layer layer, string folder, string stem)
    {
        Texture2D texture = string.IsNullOrEmpty(layer.texture) ? null : ImportAsset<Texture2D>(Path.Combine(folder, layer.texture), stem);
        if (texture == null)
        {
            // Terrain shaders take alpha for smoothness.
            texture = new Texture2D(1, 1);
            texture.SetPixel(0, 0, ToColour(layer.colour, 0));
            texture.Apply();
            AssetDatabase.CreateAsset(texture, stem + ".asset");
        }
        var made = new TerrainLayer { diffuseTexture = texture, tileSize = Vector2.one * layer.repeat };
        AssetDatabase.CreateAsset(made, stem + ".terrainlayer");
        return made;
    }

    static GameObject MakeKind(Kind kind, string stem)
    {
        GameObject prefab = string.IsNullOrEmpty(kind.model) ? null : AssetDatabase.LoadAssetAtPath<GameObject>(kind.model);
        if (prefab != null) return prefab;
        GameObject root = GameObject.CreatePrimitive(PrimitiveType.Sphere);
        UnityEngine.Object.DestroyImmediate(root.GetComponent<Collider>());
        // A primitive comes with the default material of whichever render pipeline is in use.
        Renderer renderer = root.GetComponent<Renderer>();
        var material = new Material(renderer.sharedMaterial) { color = ToColour(kind.colour, 1), enableInstancing = true };
        AssetDatabase.CreateAsset(material, stem + ".mat");
        renderer.sharedMaterial = material;
        // Details ignore a prefab's transforms, so the size goes into the mesh.
        Mesh mesh = MakeSpindle(kind.height, kind.shape == "conifer" || kind.shape == "grass" ? 0.15f : 0.5f);
        AssetDatabase.CreateAsset(mesh, stem + ".asset");
        root.GetComponent<MeshFilter>().sharedMesh = mesh;
        if (kind.shape != "grass") root.AddComponent<LODGroup>().SetLODs(new[] { new LOD(0.005f, new[] { renderer }) });
        prefab = PrefabUtility.SaveAsPrefabAsset(root, stem + ".prefab");
        UnityEngine.Object.DestroyImmediate(root);
        return prefab;
    }

    // Two cones that meet at `waist` of the height, standing on the origin.
    static Mesh MakeSpindle(float height, float waist)
    {
        const int sides = 6;
        var corners = new List<Vector3> { new Vector3(0, 0, 0), new Vector3(0, height, 0) };
        var triangles = new List<int>();
        for (int i = 0; i < sides; i++)
        {
            float angle = 2 * Mathf.PI * i / sides;
            corners.Add(new Vector3(Mathf.Cos(angle) / 4, waist, Mathf.Sin(angle) / 4) * height);
            int own = 2 + i, next = 2 + (i + 1) % sides;
            triangles.AddRange(new[] { 1, next, own, 0, own, next });
        }
        var mesh = new Mesh { vertices = corners.ToArray(), triangles = triangles.ToArray() };
        mesh.RecalculateNormals();
        return mesh;
    }
}
)script";

}  // namespace talus
