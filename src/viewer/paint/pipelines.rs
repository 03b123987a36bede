//! The GPU state that never changes: the pipelines and the shadow map.

use super::Quality;
use super::buffers::{GpuInstance, GpuVertex};

pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub(super) struct Pipelines {
    pub shadow: wgpu::RenderPipeline,
    pub surface: wgpu::RenderPipeline,
    pub printed: wgpu::RenderPipeline,
    pub sign: wgpu::RenderPipeline,
    pub clear: wgpu::RenderPipeline,
    pub print_layout: wgpu::BindGroupLayout,
    pub print_sampler: wgpu::Sampler,
    pub ground: wgpu::RenderPipeline,
    pub view_layout: wgpu::BindGroupLayout,
    pub shadow_map: wgpu::TextureView,
    pub shadow_group: wgpu::BindGroup,
}

pub(super) fn texture(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    sample_count: u32,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

/// A pass that clears `depth`.
pub(super) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colors: &[Option<wgpu::RenderPassColorAttachment<'_>>],
    depth: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Store });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: colors,
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops,
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

fn bind_layout(device: &wgpu::Device, kinds: &[wgpu::BindingType]) -> wgpu::BindGroupLayout {
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
        ty,
        count: None,
    };
    let entries: Vec<_> = (0..).zip(kinds).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

pub(super) fn bind_group(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: Vec<wgpu::BindingResource<'_>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

fn texture_binding(sample_type: wgpu::TextureSampleType) -> wgpu::BindingType {
    wgpu::BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false }
}

/// Of the three groups in `shading.wgsl`: the view, the shadow map and a print.
fn bind_layouts(device: &wgpu::Device) -> [wgpu::BindGroupLayout; 3] {
    let uniform = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let (depths, colors) = (texture_binding(wgpu::TextureSampleType::Depth), texture_binding(Default::default()));
    [
        bind_layout(device, &[uniform]),
        bind_layout(device, &[depths, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison)]),
        bind_layout(device, &[colors, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering)]),
    ]
}

fn shadow_sampler(device: &wgpu::Device) -> wgpu::Sampler {
    device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        compare: Some(wgpu::CompareFunction::LessEqual),
        ..Default::default()
    })
}

fn print_sampler(device: &wgpu::Device) -> wgpu::Sampler {
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wgpu::AddressMode::Repeat,
        address_mode_v: wgpu::AddressMode::Repeat,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    })
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat, quality: Quality) -> Pipelines {
        let [view_layout, shadow_layout, print_layout] = bind_layouts(device);
        let shadow_map =
            texture(device, [quality.shadow_pixels; 2], DEPTH_FORMAT, 1, wgpu::TextureUsages::TEXTURE_BINDING);
        let sampler = shadow_sampler(device);
        let resources = vec![wgpu::BindingResource::TextureView(&shadow_map), wgpu::BindingResource::Sampler(&sampler)];
        let shadow_group = bind_group(device, &shadow_layout, resources);

        let module = &device.create_shader_module(wgpu::include_wgsl!("shading.wgsl"));
        let layouts = [&view_layout, &shadow_layout, &print_layout];
        let builder = PipelineBuilder { device, module, layouts, format, quality };
        let meshes = [Some(GpuVertex::LAYOUT), Some(GpuInstance::LAYOUT)];
        Pipelines {
            shadow: builder.build("cast_shadow", None, &meshes),
            surface: builder.build("place_surface", Some("shade_plain"), &meshes),
            printed: builder.build("place_surface", Some("shade_printed"), &meshes),
            sign: builder.build("place_surface", Some("shade_sign"), &meshes),
            clear: builder.build("place_surface", Some("shade_clear"), &meshes),
            ground: builder.build("place_ground", Some("shade_ground"), &[]),
            print_sampler: print_sampler(device),
            print_layout,
            view_layout,
            shadow_map,
            shadow_group,
        }
    }
}

/// What all the pipelines share.
struct PipelineBuilder<'a> {
    device: &'a wgpu::Device,
    module: &'a wgpu::ShaderModule,
    layouts: [&'a wgpu::BindGroupLayout; 3],
    format: wgpu::TextureFormat,
    quality: Quality,
}

impl PipelineBuilder<'_> {
    /// From entry points of the shader. With no `fragment`, it draws only depth, into the shadow map.
    fn build(
        &self,
        vertex: &str,
        fragment: Option<&str>,
        buffers: &[Option<wgpu::VertexBufferLayout<'_>>],
    ) -> wgpu::RenderPipeline {
        let PipelineBuilder { device, module, layouts: [view_layout, shadow_layout, print_layout], format, quality } =
            *self;
        let constants = [("SHADOW_TAPS", f64::from(quality.shadow_taps))];
        let options = || wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let (is_clear, is_printed) = (fragment == Some("shade_clear"), fragment == Some("shade_printed"));
        let blend = is_clear.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let targets = [Some(wgpu::ColorTargetState { blend, ..format.into() })];
        let layouts = [Some(view_layout), fragment.and(Some(shadow_layout)), is_printed.then_some(print_layout)];
        let layout = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &layouts, immediate_size: 0 };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(vertex),
            layout: Some(&device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState { module, entry_point: Some(vertex), buffers, compilation_options: options() },
            fragment: fragment.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                targets: &targets,
                compilation_options: options(),
            }),
            primitive: wgpu::PrimitiveState {
                topology: if buffers.is_empty() {
                    wgpu::PrimitiveTopology::TriangleStrip
                } else {
                    wgpu::PrimitiveTopology::TriangleList
                },
                cull_mode: (!is_printed).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(!is_clear),
                depth_compare: Some(wgpu::CompareFunction::Less),
                stencil: Default::default(),
                bias: wgpu::DepthBiasState {
                    slope_scale: if fragment.is_some() { 0.0 } else { 2.0 },
                    ..Default::default()
                },
            }),
            multisample: wgpu::MultisampleState {
                count: fragment.map_or(1, |_| quality.samples),
                ..Default::default()
            },
            multiview_mask: None,
            cache: None,
        })
    }
}
