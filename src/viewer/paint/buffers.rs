//! Meshes and shapes, laid out as `shading.wgsl` reads them.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use wgpu::util::DeviceExt;

use crate::geometry::{Mesh, Vec3};
use crate::scene::{Finish, Part, Shape};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct GpuVertex {
    position: [f32; 3],
    normal_and_openness: [f32; 4],
    uv: [f32; 2],
    /// The square roots of linear red, green and blue.
    tint: [u8; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct GpuInstance {
    placement: [[f32; 4]; 3],
    normals_and_finish: [[f32; 4]; 3],
    color: [f32; 4],
}

impl GpuVertex {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x4, 9 => Float32x2, 10 => Unorm8x4],
    };
}

impl GpuInstance {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![
            2 => Float32x4, 3 => Float32x4, 4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x4
        ],
    };

    /// Relative to `origin` and in units of `unit`, so that `f32` is enough at any size and distance.
    pub fn new(shape: &Shape, origin: &Vec3, unit: f64, is_selected: bool) -> Self {
        let (axes, shift, normals) =
            (shape.placement.axes / unit, (shape.placement.origin - origin) / unit, shape.placement.normal_map());
        let gloss = match shape.finish {
            Finish::Clear { .. } if matches!(shape.part, Part::Skin(_)) => 0.0,
            _ if matches!(shape.part, Part::Skin(_)) => 0.4,
            Finish::Matte => 0.25,
            Finish::Clear { sheen } => sheen,
            _ => 1.0,
        };
        let finish = [gloss, f64::from(shape.finish == Finish::Flesh), f64::from(is_selected)];
        let rows = |matrix: nalgebra::Matrix3<f64>, last: [f64; 3]| {
            [0, 1, 2]
                .map(|row| [matrix[(row, 0)], matrix[(row, 1)], matrix[(row, 2)], last[row]].map(|value| value as f32))
        };
        let [red, green, blue] = shape.color.0.map(|channel| channel.powf(2.2));
        GpuInstance {
            placement: rows(axes, shift.into()),
            normals_and_finish: rows(normals, finish),
            color: [red, green, blue, f32::from(shape.finish == Finish::Metal)],
        }
    }
}

/// It is never empty, since an empty buffer cannot be bound.
pub(super) fn upload<T: Pod>(device: &wgpu::Device, items: &[T], usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let placeholder = [T::zeroed()];
    let contents = bytemuck::cast_slice(if items.is_empty() { &placeholder } else { items });
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}

/// Several meshes in one pair of buffers.
pub(super) struct GpuMeshes {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    /// Each mesh's part of the indices.
    pub meshes: Vec<Range<u32>>,
}

impl GpuMeshes {
    pub fn new(device: &wgpu::Device, all: &[Mesh]) -> Self {
        let (mut vertices, mut indices, mut meshes) = (Vec::new(), Vec::<u32>::new(), Vec::new());
        for mesh in all {
            let (first_vertex, first_index) = (vertices.len() as u32, indices.len() as u32);
            vertices.extend(mesh.vertices.iter().map(|vertex| GpuVertex {
                position: vertex.position.cast().into(),
                normal_and_openness: vertex.normal.push(vertex.openness).cast().into(),
                uv: vertex.uv.cast().into(),
                tint: [0, 1, 2, 2].map(|channel| (255.0 * vertex.tint[channel].sqrt()) as u8),
            }));
            indices.extend(mesh.triangles.iter().flatten().map(|index| first_vertex + index));
            meshes.push(first_index..indices.len() as u32);
        }
        let vertices = upload(device, &vertices, wgpu::BufferUsages::VERTEX);
        GpuMeshes { vertices, indices: upload(device, &indices, wgpu::BufferUsages::INDEX), meshes }
    }
}
