using System;
using System.Collections.Generic;

namespace Talus
{
    /// <summary>A terrain's edits at one moment, for undo and redo.</summary>
    public sealed class EditCheckpoint : NativeObject
    {
        internal EditCheckpoint(NativeCheckpoint checkpoint) => Id = checkpoint.Id;

        internal override void Close(ulong handle) => Native.CheckpointClose(new NativeCheckpoint { Id = handle });
    }

    /// <summary>
    /// Changes a heightfield's heights, paint and holes. Queries see an edit at once, and streams in a
    /// later update. It happens whole or not at all, and returns the box of the samples that changed.
    /// A strength is from 0 to 1.
    /// </summary>
    public sealed unsafe class TerrainEditor
    {
        readonly TalusTerrain terrain;

        internal TerrainEditor(TalusTerrain terrain) => this.terrain = terrain;

        /// <summary>0 until the first edit. It rises with each one that changes anything.</summary>
        public ulong Version
        {
            get
            {
                ulong version;
                Native.EditVersion(terrain, &version);
                return version;
            }
        }

        public SampleBox Dig(Crater crater)
        {
            crater.StructSize = Native.Size(sizeof(Crater));
            SampleBox changed;
            Native.EditDig(terrain, &crater, &changed);
            return changed;
        }

        /// <summary>Lowers the ground if the metres are negative.</summary>
        public SampleBox Raise(Brush brush, double metres)
        {
            SampleBox changed;
            Native.EditRaise(terrain, Sized(&brush), metres, &changed);
            return changed;
        }

        public SampleBox Flatten(Brush brush, double height, double strength = 1)
        {
            SampleBox changed;
            Native.EditFlatten(terrain, Sized(&brush), height, strength, &changed);
            return changed;
        }

        public SampleBox Smooth(Brush brush, double strength = 1)
        {
            SampleBox changed;
            Native.EditSmooth(terrain, Sized(&brush), strength, &changed);
            return changed;
        }

        /// <summary>The material is a position in the terrain's Materials.</summary>
        public SampleBox Paint(Brush brush, int material, double strength = 1)
        {
            SampleBox changed;
            Native.EditPaint(terrain, Sized(&brush), material, strength, &changed);
            return changed;
        }

        public SampleBox CutHole(Brush brush)
        {
            SampleBox changed;
            Native.EditCutHole(terrain, Sized(&brush), &changed);
            return changed;
        }

        public SampleBox FillHole(Brush brush)
        {
            SampleBox changed;
            Native.EditFillHole(terrain, Sized(&brush), &changed);
            return changed;
        }

        public SampleBox SamplesIn(GroundArea area)
        {
            SampleBox box;
            Native.EditSamplesIn(terrain, &area, &box);
            return box;
        }

        /// <summary>One for each sample, row by row from the south. NaN is a hole.</summary>
        public void ReadHeights(SampleBox box, double[] heights)
        {
            fixed (double* first = heights) Native.EditReadHeights(terrain, &box, first, Native.Length(heights));
        }

        public SampleBox WriteHeights(SampleBox box, double[] heights)
        {
            SampleBox changed;
            fixed (double* first = heights) Native.EditWriteHeights(terrain, &box, first, Native.Length(heights), &changed);
            return changed;
        }

        /// <summary>Each sample has one weight for each material, side by side. They sum to 255.</summary>
        public void ReadPaint(SampleBox box, byte[] weights)
        {
            fixed (byte* first = weights) Native.EditReadPaint(terrain, &box, first, Native.Length(weights));
        }

        /// <summary>Weights are scaled to sum to 255. A sample whose weights are all 0 stays as it is.</summary>
        public SampleBox WritePaint(SampleBox box, byte[] weights)
        {
            SampleBox changed;
            fixed (byte* first = weights) Native.EditWritePaint(terrain, &box, first, Native.Length(weights), &changed);
            return changed;
        }

        /// <summary>Fills a list with where the edits after a version lie, and returns the newest version.</summary>
        public ulong ChangesSince(ulong version, List<EditedArea> areas)
        {
            NativeList list;
            Native.EditChanges(terrain, &version, sizeof(EditedArea), &list);
            Native.Take(list, Layouts.EditedAreas, areas);
            return version;
        }

        public EditCheckpoint Checkpoint()
        {
            NativeCheckpoint checkpoint;
            Native.EditCheckpoint(terrain, &checkpoint);
            return new EditCheckpoint(checkpoint);
        }

        public SampleBox Restore(EditCheckpoint checkpoint)
        {
            if (checkpoint == null) throw new ArgumentNullException(nameof(checkpoint));
            SampleBox changed;
            Native.EditRestore(terrain, checkpoint, &changed);
            return changed;
        }

        /// <summary>Takes back every edit.</summary>
        public SampleBox Revert()
        {
            SampleBox changed;
            Native.EditRevert(terrain, &changed);
            return changed;
        }

        /// <summary>All the edits, compressed, for a saved game.</summary>
        public byte[] Save()
        {
            NativeList list;
            Native.EditSave(terrain, &list);
            return Native.Take(list, Layouts.Bytes);
        }

        /// <summary>Replaces the edits with saved ones. Throws if they are damaged, or are of other ground.</summary>
        public SampleBox Load(byte[] saved)
        {
            SampleBox changed;
            fixed (byte* first = saved) Native.EditLoad(terrain, first, Native.Length(saved), &changed);
            return changed;
        }

        static Brush* Sized(Brush* brush)
        {
            brush->StructSize = Native.Size(sizeof(Brush));
            return brush;
        }
    }
}
