using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading;

namespace Talus.Tests
{
    static partial class Cases
    {
        /// <summary>Answers only when the main thread pumps it, as an engine's own I/O may.</summary>
        sealed class PumpedFetcher : ITileFetcher
        {
            readonly ConcurrentQueue<Action> answers = new ConcurrentQueue<Action>();
            readonly Thread main = Thread.CurrentThread;

            public volatile string Broken = "nothing";

            public void Fetch(string file, FetchReply reply)
            {
                if (file.StartsWith(Broken, StringComparison.Ordinal)) throw new IOException("scratched at " + file);
                string path = Path.Combine("runtime", file);
                Check(reply.IsWanted);
                answers.Enqueue(() =>
                {
                    if (File.Exists(path)) reply.Found(File.ReadAllBytes(path));
                    reply.Absent();
                });
            }

            public void WhileWaiting()
            {
                while (Thread.CurrentThread == main && answers.TryDequeue(out Action answer)) answer();
            }
        }

        sealed class ForgetfulFetcher : ITileFetcher
        {
            public void Fetch(string file, FetchReply reply) { }

            public void WhileWaiting() => Collect();
        }

        public static void EverySourceGivesTheSameGround()
        {
            Dictionary<string, byte[]> files = Directory.GetFiles("runtime", "*", SearchOption.AllDirectories)
                .ToDictionary(path => path.Substring("runtime/".Length), File.ReadAllBytes);
            var pack = new MemoryStream();
            var entries = new List<PackEntry>();
            foreach (KeyValuePair<string, byte[]> file in files)
            {
                entries.Add(new PackEntry { Name = file.Key, Offset = pack.Length, Size = file.Value.Length });
                pack.Write(file.Value, 0, file.Value.Length);
            }
            TileSource[] sources =
            {
                TileSource.FromFetcher(new PumpedFetcher()),
                TileSource.FromFolder("runtime"),
                TileSource.FromFiles(files),
                TileSource.FromPack(pack, entries),
                TileSource.FromArchive(File.OpenRead("valley.talus")),
                TileSource.FromArchive(File.ReadAllBytes("valley.talus")),
                TileSource.FromArchive("valley.talus", 0),
            };
            using (TalusTerrain plain = TalusTerrain.Open("valley.talus"))
            {
                foreach (TileSource source in sources)
                {
                    using (TalusTerrain terrain = TalusTerrain.Open(source))
                    {
                        source.Dispose();
                        Collect();
                        Near(terrain.Height(Village), plain.Height(Village).Value, 0);
                        Check(terrain.Roads().Length == plain.Roads().Length);
                    }
                }
            }
            Check(!pack.CanRead);
        }

        public static void EveryFailureIsListedAndTriedAgain()
        {
            var fetcher = new PumpedFetcher { Broken = "height/1/" };
            using (TileSource source = TileSource.FromFetcher(fetcher, "the disc"))
            using (TalusTerrain terrain = TalusTerrain.Open(source))
            using (var now = new Executor(load => load.Run()))
            using (var stream = new TerrainStream(terrain, new StreamSettings { Executor = now, FirstRetryDelay = 0.01 }))
            using (var collision = new CollisionStream(terrain, new CollisionSettings { Executor = now }))
            {
                StreamCamera camera = Above(Village, 700);
                var update = default(StreamUpdate);
                Until(() =>
                {
                    fetcher.WhileWaiting();
                    return (update = stream.Update(camera)).Failures.Length > 0;
                });
                Check(update.Failures.Length == 4 && update.Failures.Select(failure => failure.Key).Distinct().Count() == 4);
                Check(update.Failures.All(failure => failure.Message.Contains("the disc") && failure.Message.Contains($"scratched at height/{failure.Key}")));
                Check(stream.Update(camera).RetryingCount > 0);
                Until(() => collision.Update(new CollisionFocus(Village, 1)).Failures.Any(failure => failure.Message.Contains("scratched")));

                fetcher.Broken = "nothing";
                Until(() =>
                {
                    fetcher.WhileWaiting();
                    return stream.Update(camera).Patches.ToArray().Any(patch => patch.Lod == 0);
                });
            }
        }

        public static void TheGroundOpensWhenItsImageryCannotBeRead()
        {
            using (TileSource source = TileSource.FromFetcher(new PumpedFetcher { Broken = "imagery/" }))
            using (TalusTerrain terrain = TalusTerrain.Open(source))
            {
                Check(terrain.Height(Village) != null && terrain.Attribution == "Invented");
                Check(Throws<TalusException>(() => terrain.Image(Village)).Message.Contains("scratched"));
            }
        }

        public static void AnExceptionThatNoHandlerTakesIsLogged()
        {
            var log = new StringWriter();
            Console.SetError(log);
            using (TalusTerrain terrain = Slope(9))
            using (var broken = new Executor(load => throw new InvalidOperationException("no workers")))
            using (var stream = new TerrainStream(terrain, new StreamSettings { Executor = broken }))
                Check(Settle(stream, Above(new Vector2d(4, 4), 9)).Patches.Count > 0);
            Check(log.ToString().Contains("no workers"));
        }

        public static void ADroppedReplyFailsAndDoesNotHang()
        {
            using (TileSource source = TileSource.FromFetcher(new ForgetfulFetcher()))
                Check(Throws<TalusException>(() => TalusTerrain.Open(source)).Message.Contains("dropped"));
        }
    }
}
