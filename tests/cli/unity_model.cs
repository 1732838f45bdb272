// A model of the parts of Unity's API that the import script uses, written from its scripting
// reference. Main runs the script's menu item on an import.json, and prints the scene as JSON.
//
// Mono has no PNG decoder here, so the test first rewrites each PNG file as its width, its height
// and its RGBA pixels, top row first. Assets ending in .glb load only if GLTF_IMPORTER is set.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;
using UnityEditor;
using UnityEngine;

namespace UnityEngine
{
    public class Object
    {
        internal string assetPath;
        public static void DestroyImmediate(Object item)
        {
            if (item is Component) ((Component)item).gameObject.components.Remove((Component)item);
            else GameObject.scene.Remove(item as GameObject);
        }
    }

    public struct Vector2
    {
        public float x, y;
        public Vector2(float x, float y) { this.x = x; this.y = y; }
        public static Vector2 one => new Vector2(1, 1);
        public static Vector2 operator *(Vector2 a, float k) => new Vector2(a.x * k, a.y * k);
    }

    public struct Vector2Int
    {
        public int x, y;
        public Vector2Int(int x, int y) { this.x = x; this.y = y; }
        public static Vector2Int left => new Vector2Int(-1, 0);
        public static Vector2Int right => new Vector2Int(1, 0);
        public static Vector2Int up => new Vector2Int(0, 1);
        public static Vector2Int down => new Vector2Int(0, -1);
        public static Vector2Int operator +(Vector2Int a, Vector2Int b) => new Vector2Int(a.x + b.x, a.y + b.y);
    }

    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public static Vector3 operator *(Vector3 a, float k) => new Vector3(a.x * k, a.y * k, a.z * k);
    }

    public struct Quaternion
    {
        public Vector3 eulerAngles;
        public static Quaternion Euler(float x, float y, float z) => new Quaternion { eulerAngles = new Vector3(x, y, z) };
    }

    public struct Color
    {
        public float r, g, b, a;
        public Color(float r, float g, float b, float a) { this.r = r; this.g = g; this.b = b; this.a = a; }
        public static Color white => new Color(1, 1, 1, 1);
        public Color gamma => new Color(Curve(r), Curve(g), Curve(b), a);
        static float Curve(float v) => v < 0.0031308f ? 12.92f * v : 1.055f * (float)Math.Pow(v, 1 / 2.4) - 0.055f;
    }

    public struct Color32
    {
        public byte r, g, b, a;
        public byte this[int i] => i == 0 ? r : i == 1 ? g : i == 2 ? b : a;
    }

    public static class Mathf
    {
        public const float PI = (float)Math.PI;
        public static float Cos(float v) => (float)Math.Cos(v);
        public static float Sin(float v) => (float)Math.Sin(v);
        public static int CeilToInt(float v) => (int)Math.Ceiling(v);
        public static int Clamp(int v, int low, int high) => Math.Min(Math.Max(v, low), high);
        public static int NextPowerOfTwo(int v) => v <= 1 ? 1 : 2 * NextPowerOfTwo((v + 1) / 2);
    }

    public static class Debug
    {
        internal static readonly List<string> warnings = new List<string>();
        public static void LogWarning(object text) => warnings.Add(text.ToString());
    }

    public static class Application { public static string dataPath => "Assets"; }

    // As in Unity, members without a field are skipped, and absent strings and arrays are empty.
    public static class JsonUtility
    {
        public static T FromJson<T>(string text)
        {
            var tokens = Regex.Matches(text, @"""(\\.|[^""\\])*""|[{}\[\]]|[\w.+-]+").Cast<Match>().Select(token => token.Value);
            return (T)Read(new Queue<string>(tokens), typeof(T));
        }

        static object Read(Queue<string> tokens, Type type)
        {
            string token = tokens.Dequeue();
            if (token == "[")
            {
                var items = new ArrayList();
                while (tokens.Peek() != "]") items.Add(Read(tokens, type?.GetElementType()));
                tokens.Dequeue();
                return type == null ? null : items.ToArray(type.GetElementType());
            }
            if (token != "{") return type == null ? null : Convert.ChangeType(token.Trim('"'), type, CultureInfo.InvariantCulture);
            object made = type == null ? null : Activator.CreateInstance(type);
            foreach (FieldInfo field in type?.GetFields() ?? new FieldInfo[0])
            {
                if (field.FieldType == typeof(string)) field.SetValue(made, "");
                if (field.FieldType.IsArray) field.SetValue(made, Array.CreateInstance(field.FieldType.GetElementType(), 0));
            }
            while ((token = tokens.Dequeue()) != "}")
            {
                FieldInfo field = type?.GetField(token.Trim('"'));
                object value = Read(tokens, field?.FieldType);
                field?.SetValue(made, value);
            }
            return made;
        }
    }

    public enum TextureFormat { RGBA32 }
    public enum TextureWrapMode { Repeat, Clamp }
    public enum PrimitiveType { Sphere }
    public enum DetailRenderMode { GrassBillboard, VertexLit, Grass }
    public enum DetailScatterMode { CoverageMode, InstanceCountMode }

    public class Texture2D : Object
    {
        byte[] file;
        public Texture2D(int width, int height, TextureFormat format = TextureFormat.RGBA32, bool mipChain = true, bool linear = false) { }
        public void LoadImage(byte[] bytes) => file = bytes;
        public void SetPixel(int x, int y, Color colour) { }
        public void Apply() { }
        // The bottom row comes first.
        public Color32[] GetPixels32()
        {
            int width = BitConverter.ToInt32(file, 0), height = BitConverter.ToInt32(file, 4);
            return Enumerable.Range(0, width * height).Select(i => 8 + 4 * ((height - 1 - i / width) * width + i % width))
                .Select(at => new Color32 { r = file[at], g = file[at + 1], b = file[at + 2], a = file[at + 3] }).ToArray();
        }
    }

    public class Material : Object
    {
        public Color color;
        public bool enableInstancing;
        public Material(Material source) { }
    }

    public class Mesh : Object
    {
        public Vector3[] vertices;
        public int[] triangles;
        public void RecalculateNormals() { }
    }

    public class Component : Object { public GameObject gameObject { get; internal set; } }
    public class Collider : Component { }
    public class MeshCollider : Collider { public Mesh sharedMesh; }
    public class MeshFilter : Component { public Mesh sharedMesh; }
    public class Renderer : Component { public Material sharedMaterial; }
    public struct LOD { public LOD(float height, Renderer[] renderers) { } }
    public class LODGroup : Component { public void SetLODs(LOD[] levels) { } }

    public class Transform : Component
    {
        public Vector3 position;
        public Quaternion localRotation;
        internal Transform parent;
        public void SetParent(Transform other, bool worldPositionStays = true)
        {
            if (worldPositionStays) localRotation.eulerAngles.y -= other.Yaw;
            parent = other;
        }
        internal float Yaw => localRotation.eulerAngles.y + (parent?.Yaw ?? 0);
    }

    public class GameObject : Object
    {
        internal static readonly List<GameObject> scene = new List<GameObject>();
        internal readonly List<Component> components = new List<Component>();
        public GameObject(string name) { AddComponent<Transform>(); scene.Add(this); }
        public Transform transform => GetComponent<Transform>();
        public T GetComponent<T>() => components.OfType<T>().FirstOrDefault();
        public T[] GetComponentsInChildren<T>() => components.OfType<T>().ToArray();
        public T AddComponent<T>() where T : Component, new()
        {
            components.Add(new T { gameObject = this });
            return (T)components.Last();
        }
        public static GameObject CreatePrimitive(PrimitiveType type)
        {
            var made = new GameObject("Sphere");
            made.components.AddRange(new Component[] { new Collider { gameObject = made }, new MeshFilter(), new Renderer() });
            return made;
        }
    }

    public class TerrainLayer : Object { public Texture2D diffuseTexture; public Vector2 tileSize; }
    public class TreePrototype { public GameObject prefab; }

    public struct TreeInstance
    {
        public Vector3 position;
        public float rotation, widthScale, heightScale;
        public Color color, lightmapColor;
        public int prototypeIndex;
    }

    public class DetailPrototype
    {
        public GameObject prototype;
        public bool usePrototypeMesh, useInstancing;
        public DetailRenderMode renderMode = DetailRenderMode.Grass;
        public float minWidth, maxWidth, minHeight, maxHeight;
        public Color healthyColor, dryColor;
    }

    public class TerrainData : Object
    {
        public int heightmapResolution, alphamapResolution, detailResolution;
        public Vector3 size;
        public TerrainLayer[] terrainLayers;
        public TreePrototype[] treePrototypes;
        public DetailPrototype[] detailPrototypes;
        public DetailScatterMode detailScatterMode;
        public int maxDetailScatterPerRes => detailScatterMode == DetailScatterMode.CoverageMode ? 255 : 16;
        // Each array is indexed [z, x], and kept row by row.
        public int[] levels;
        public float[] weights;
        public bool[] solid;
        public TreeInstance[] trees;
        public readonly List<int[]> details = new List<int[]>();

        public void SetHeights(int x, int y, float[,] values) => levels = values.Cast<float>().Select(v => (int)Math.Floor(v * 32766.0 + 0.5)).ToArray();
        public void SetAlphamaps(int x, int y, float[,,] values) => weights = values.Cast<float>().ToArray();
        public void SetHoles(int x, int y, bool[,] values) => solid = values.Cast<bool>().ToArray();
        public void SetTreeInstances(TreeInstance[] instances, bool snapToHeightmap) => trees = instances;
        public void SetDetailResolution(int resolution, int perPatch) => detailResolution = resolution / perPatch * perPatch;
        public void SetDetailScatterMode(DetailScatterMode mode) => detailScatterMode = mode;
        public void SetDetailLayer(int x, int y, int layer, int[,] counts)
        {
            if (layer >= detailPrototypes.Length) throw new ArgumentOutOfRangeException(nameof(layer));
            details.Insert(layer, counts.Cast<int>().ToArray());
        }
    }

    public class Terrain : Component
    {
        public TerrainData terrainData;
        public bool allowAutoConnect;
        public Vector3?[] neighbours;
        public void SetNeighbors(Terrain left, Terrain top, Terrain right, Terrain bottom) =>
            neighbours = new[] { left, top, right, bottom }.Select(other => other?.gameObject.transform.position).ToArray();
        public static GameObject CreateTerrainGameObject(TerrainData data)
        {
            var made = new GameObject("Terrain");
            made.AddComponent<Terrain>().terrainData = data;
            return made;
        }
    }
}

namespace UnityEditor
{
    public class MenuItem : Attribute { public MenuItem(string path) { } }
    public class AssetImporter { public static AssetImporter GetAtPath(string path) => new TextureImporter(); }

    public class TextureImporter : AssetImporter
    {
        public TextureWrapMode wrapMode;
        public int maxTextureSize;
        public void SaveAndReimport() { }
    }

    public static class EditorUtility
    {
        public static string OpenFilePanel(string title, string folder, string extension) => Environment.GetCommandLineArgs()[1];
        public static bool DisplayDialog(string title, string text, string ok, string cancel) => false;
    }

    public static class AssetDatabase
    {
        public static string CreateFolder(string parent, string name) => Directory.CreateDirectory(parent + "/" + name).FullName;
        public static string GUIDToAssetPath(string guid) => guid;
        public static string GetAssetPath(UnityEngine.Object asset) => asset.assetPath;
        public static void CreateAsset(UnityEngine.Object asset, string path)
        {
            File.Open(path, FileMode.CreateNew).Close();
            asset.assetPath = path;
        }
        public static void ImportAsset(string path) { }
        public static void SaveAssets() { }
        public static T LoadAssetAtPath<T>(string path) where T : UnityEngine.Object
        {
            if (!File.Exists(path)) return null;
            if (!path.EndsWith(".glb")) return new Texture2D(1, 1) { assetPath = path } as T;
            if (Environment.GetEnvironmentVariable("GLTF_IMPORTER") == null) return null;
            var model = new GameObject("model") { assetPath = path };
            model.AddComponent<MeshFilter>().sharedMesh = new Mesh();
            GameObject.scene.Remove(model);
            return model as T;
        }
    }

    public static class PrefabUtility
    {
        public static UnityEngine.Object InstantiatePrefab(GameObject prefab)
        {
            GameObject.scene.Add(prefab);
            return prefab;
        }
        public static GameObject SaveAsPrefabAsset(GameObject root, string path)
        {
            AssetDatabase.CreateAsset(root, path);
            return root;
        }
    }
}

public static class Editor
{
    public static void Main()
    {
        typeof(TalusImporter).GetMethods(BindingFlags.Static | BindingFlags.NonPublic)
            .Single(method => method.IsDefined(typeof(MenuItem))).Invoke(null, null);
        Console.WriteLine("{\"scene\":" + Json(GameObject.scene) + ",\"warnings\":" + Json(Debug.warnings) + "}");
    }

    // Public fields, and an object's components by the names of their types.
    static string Json(object value)
    {
        if (value == null) return "null";
        if (value is string || value is Enum) return "\"" + value + "\"";
        if (value is float) return ((float)value).ToString("R", CultureInfo.InvariantCulture);
        if (value.GetType().IsPrimitive) return value.ToString().ToLower();
        if (value is IEnumerable) return "[" + string.Join(",", ((IEnumerable)value).Cast<object>().Select(Json)) + "]";
        var members = value.GetType().GetFields().ToDictionary(field => field.Name, field => field.GetValue(value));
        if (value is UnityEngine.Object) members["asset"] = Path.GetFileName(((UnityEngine.Object)value).assetPath);
        if (value is Transform) members["yaw"] = ((Transform)value).Yaw;
        if (value is GameObject) ((GameObject)value).components.ForEach(part => members[part.GetType().Name] = part);
        return "{" + string.Join(",", members.Select(member => Json(member.Key) + ":" + Json(member.Value))) + "}";
    }
}
