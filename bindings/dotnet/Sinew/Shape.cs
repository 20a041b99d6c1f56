using System;

namespace Sinew
{
    /// <summary>The form of a body. It never changes, so bodies may share one.</summary>
    public sealed unsafe class Shape
    {
        private ShapeDef def = ShapeDef.Default;
        private Vec3[]? points;
        private uint[]? indices;
        private double[]? heights;
        private Shape[]? children;

        private Shape(ShapeKind kind) => def.Kind = kind;

        /// <summary>A box of this full extent.</summary>
        public static Shape Box(double x, double y, double z) => new(ShapeKind.Box) { def = { SizeM = new(x, y, z) } };

        /// <summary>A ball.</summary>
        public static Shape Sphere(double radius) => new(ShapeKind.Sphere) { def = { RadiusM = radius } };

        /// <summary>Along Y. The height includes its caps.</summary>
        public static Shape Capsule(double radius, double height) => new(ShapeKind.Capsule) { def = { RadiusM = radius, HeightM = height } };

        /// <summary>Along Y.</summary>
        public static Shape Cylinder(double radius, double height) => new(ShapeKind.Cylinder) { def = { RadiusM = radius, HeightM = height } };

        /// <summary>Solid below y = 0. It is not for dynamic bodies.</summary>
        public static Shape Plane() => new(ShapeKind.Plane);

        /// <summary>The convex hull of some points.</summary>
        public static Shape Hull(ReadOnlySpan<Vec3> points) => new(ShapeKind.Hull) { points = points.ToArray() };

        /// <summary>Three indices a triangle, anticlockwise from outside. A dynamic body gets its hull.</summary>
        public static Shape Mesh(ReadOnlySpan<Vec3> points, ReadOnlySpan<uint> indices) => indices.Length % 3 == 0
            ? new(ShapeKind.Mesh) { points = points.ToArray(), indices = indices.ToArray() }
            : throw new ArgumentException("A mesh has three indices a triangle.", nameof(indices));

        /// <summary>Heights row by row, with columns along +X and rows along +Z, about the origin.</summary>
        public static Shape HeightField(ReadOnlySpan<double> heights, int columns, double sizeX, double sizeZ)
        {
            if (columns <= 0 || heights.Length % columns != 0)
                throw new ArgumentException("The heights are not a whole number of rows.", nameof(heights));
            return new(ShapeKind.HeightField)
            {
                heights = heights.ToArray(),
                def = { ColumnCount = (uint)columns, RowCount = (uint)(heights.Length / columns), SizeM = new(sizeX, 1, sizeZ) },
            };
        }

        /// <summary>Several shapes as one.</summary>
        public static Shape Compound(params Shape[] children) => new(ShapeKind.Compound) { children = (Shape[])children.Clone() };

        /// <summary>This shape, scaled and then placed in its body or its compound.</summary>
        public Shape At(Pose pose, Vec3? scale = null) =>
            new(ShapeKind.Compound) { children = new[] { this }, def = { Pose = pose, Scale = scale ?? new(1, 1, 1) } };

        internal ShapeDef Describe(Pins pins)
        {
            ShapeDef described = def;
            described.PointsM = pins.Add(points);
            described.PointCount = (nuint)(points?.Length ?? 0);
            described.Indices = pins.Add(indices);
            described.TriangleCount = (nuint)(indices?.Length / 3 ?? 0);
            described.HeightsM = pins.Add(heights);
            described.Children = pins.Add(children == null ? null : Array.ConvertAll(children, child => child.Describe(pins)));
            described.ChildCount = (nuint)(children?.Length ?? 0);
            return described;
        }
    }
}
