using System;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Threading;

namespace Talus.Tests
{
    /// <summary>Runs one public method of Cases, in a folder that holds valley.talus and its export.</summary>
    static class Program
    {
        static void Main(string[] arguments) => typeof(Cases).GetMethod(arguments[0]).Invoke(null, null);
    }

    static partial class Cases
    {
        static readonly Vector3d Down = new Vector3d(0, 0, -1);
        static readonly Vector2d Village = new Vector2d(510400, 5190700);

        /// <summary>Prints each struct as test_csharp.py has the C compiler print it.</summary>
        public static void PrintLayouts()
        {
            const BindingFlags all = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
            Assembly bindings = typeof(TalusTerrain).Assembly;
            Marshal.PrelinkAll(bindings.GetType("Talus.Native"));
            foreach (Type type in bindings.GetTypes())
            {
                CustomAttributeData name = type.CustomAttributes.FirstOrDefault(a => a.AttributeType.Name == "NativeNameAttribute");
                if (name == null) continue;
                Console.Write($"{name.ConstructorArguments[0].Value} {Marshal.SizeOf(type)}");
                foreach (FieldInfo field in type.GetFields(all))
                {
                    Type kind = field.FieldType;
                    int size = kind.IsPointer ? IntPtr.Size : Marshal.SizeOf(kind.IsEnum ? Enum.GetUnderlyingType(kind) : kind);
                    Console.Write($" {field.Name.ToLowerInvariant()}@{Marshal.OffsetOf(type, field.Name)}+{size}");
                }
                Console.WriteLine();
            }
        }

        static void Check(bool holds, [System.Runtime.CompilerServices.CallerLineNumber] int line = 0)
        {
            if (!holds) throw new Exception($"the check on line {line} failed");
        }

        static void Near(double? value, double expected, double within = 1e-3)
        {
            if (!(Math.Abs((value ?? double.NaN) - expected) <= within)) throw new Exception($"{value} is not {expected}");
        }

        static T Throws<T>(Action action) where T : Exception
        {
            try
            {
                action();
            }
            catch (T error)
            {
                return error;
            }
            throw new Exception($"there was no {typeof(T).Name}");
        }

        /// <summary>A plane whose height is a tenth of x, with two layers of paint.</summary>
        static TalusTerrain Slope(int side = 513, double spacing = 1)
        {
            float[] heights = Enumerable.Range(0, side * side).Select(i => (float)(i % side * spacing / 10)).ToArray();
            GroundMaterial[] layers = { new GroundMaterial("grüne Wiese", new Vector3d(0, 1, 0)), new GroundMaterial("ash", new Vector3d(0.1, 0.2, 0.3)) };
            return TalusTerrain.FromHeights(heights, new Int2(side, side), new Vector2d(spacing, spacing), layers);
        }

        static StreamCamera Above(Vector2d point, double height) =>
            StreamCamera.Perspective(new Vector3d(point.X, point.Y, height), Down, new Vector3d(0, 1, 0), 2.5, new Int2(800, 800));

        static void Until(Func<bool> isDone)
        {
            for (int tries = 0; !isDone(); ++tries)
            {
                if (tries > 30000) throw new TimeoutException();
                Thread.Sleep(1);
            }
        }

        static StreamUpdate Settle(TerrainStream stream, StreamCamera camera, Action<StreamUpdate> each = null)
        {
            var update = default(StreamUpdate);
            Until(() =>
            {
                update = stream.Update(camera);
                each?.Invoke(update);
                return update.Settled;
            });
            return update;
        }

        static void Collect()
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }
}
