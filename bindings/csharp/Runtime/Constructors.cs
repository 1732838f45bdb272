// Conveniences for the structs in Generated/Types.cs.
namespace Talus
{
    public partial struct GroundArea
    {
        public GroundArea(Vector2d low, Vector2d high)
        {
            Low = low;
            High = high;
        }

        /// <summary>The square that reaches so far from a point each way.</summary>
        public static GroundArea Around(Vector2d centre, double reach) => new GroundArea(
            new Vector2d(centre.X - reach, centre.Y - reach), new Vector2d(centre.X + reach, centre.Y + reach));
    }

    public partial struct HeightRange
    {
        public bool IsEmpty => double.IsNaN(Low);
    }

    public partial struct GroundPoint
    {
        public bool IsGround => !double.IsNaN(Height);
    }

    public partial struct GroundRay
    {
        public GroundRay(Vector3d origin, Vector3d direction, double reach = double.PositiveInfinity)
        {
            Origin = origin;
            Direction = direction;
            // To the library, zero means no limit.
            Reach = reach == 0 ? double.Epsilon : reach;
        }
    }

    public partial struct GroundHit
    {
        public bool IsHit => Terrain >= 0;
    }

    public partial struct StreamCamera
    {
        /// <summary>The vertical field of view is in radians, and the viewport in pixels.</summary>
        public static StreamCamera Perspective(Vector3d eye, Vector3d forward, Vector3d up, double fovY, Int2 viewport) =>
            new StreamCamera { Eye = eye, Forward = forward, Up = up, FovY = fovY, Viewport = viewport };

        /// <summary>The matrix takes a position less the eye, with z up, to clip space.</summary>
        public static StreamCamera FromMatrix(Vector3d eye, Matrix4d viewProjection, Int2 viewport) =>
            new StreamCamera { Eye = eye, ViewProjection = viewProjection, Viewport = viewport };
    }

    public partial struct SampleBox
    {
        public SampleBox(Int2 first, Int2 size)
        {
            First = first;
            Size = size;
        }

        public long Count => Size.X <= 0 || Size.Y <= 0 ? 0 : (long)Size.X * Size.Y;
    }

    public partial struct Brush
    {
        public Brush(Vector2d centre, double radius, double hardness = 0) : this()
        {
            Centre = centre;
            Radius = radius;
            Hardness = hardness;
        }
    }

    public partial struct Crater
    {
        public Crater(Vector2d centre, double radius, double depth, double rim = 0) : this()
        {
            Centre = centre;
            Radius = radius;
            Depth = depth;
            Rim = rim;
        }
    }

    public partial struct CollisionFocus
    {
        public CollisionFocus(Vector2d point, double radius)
        {
            Point = point;
            Radius = radius;
        }
    }
}
