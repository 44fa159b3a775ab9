//! The shaders and buffers of a join, and their dispatches.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;

use bytemuck::cast_slice;
use wgpu::{BufferUsages, util::DeviceExt};

use super::packing::{LANE_COUNT, TaskSize};
use crate::problem::{Gpu, GpuError};
use crate::spaces::join::layout::Layout;
use crate::spaces::join::probes::FRAGMENT_SCALE;

pub(super) const SHADER: &str = include_str!("join.wgsl");

/// More workgroup memory than this would leave too few workgroups on a multiprocessor.
const MAX_WORKGROUP_BYTES: usize = 48 << 10;

/// The buffer of the tables. A GPU without memory of its own gets a quarter of it.
const MAX_TABLE_BYTES: u64 = 1 << 30;

/// The matrices of one dispatch. The largest matrix takes under a tenth of it.
const MAX_MATRIX_BYTES: u64 = 64 << 20;

/// The bytes of the sum of one block: four components.
const SUM_BYTES: usize = 16;

/// A task as the shader reads it.
pub(super) struct Task<'a> {
    pub support_fields: &'a [u32],
    pub probe_fields: &'a [u32],
    pub weights: [u32; 3],
    pub size: TaskSize,
}

pub(super) struct JoinDevice {
    pub gpu: Gpu,
    pub layout: Layout,
    tables: wgpu::Buffer,
    matrices: wgpu::Buffer,
    bind_group_layout: wgpu::BindGroupLayout,
    fill_matrix: wgpu::ComputePipeline,
    join_sparse: wgpu::ComputePipeline,
}

/// Tasks that the GPU has been given.
pub(super) struct Submission {
    /// `None` if the submission failed.
    index: Option<wgpu::SubmissionIndex>,
    sums: wgpu::Buffer,
    /// For each task, its number of sums.
    sum_counts: Vec<usize>,
    mapped: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

fn create_buffer(gpu: &Gpu, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

impl JoinDevice {
    /// An error is recorded in `gpu`, and shows when the first submission is awaited.
    pub fn new(gpu: Gpu, shader: &str) -> Self {
        let (device, limits) = (&gpu.device, gpu.device.limits());
        let workgroup_bytes = MAX_WORKGROUP_BYTES.min(limits.max_compute_workgroup_storage_size as usize);
        let max_fragment_count = workgroup_bytes / (4 * LANE_COUNT);
        let constants =
            format!("const MAX_FRAGMENT_COUNT = {max_fragment_count}u; const FRAGMENT_SCALE = {FRAGMENT_SCALE}u;");
        let source = wgpu::ShaderSource::Wgsl((constants + shader).into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });

        let entries = [0, 1, 2, 3, 4].map(|binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage { read_only: binding < 3 },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        });
        let bind_group_layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&bind_group_layout)],
            ..Default::default()
        });
        let [fill_matrix, join_sparse] = ["fill_matrix", "join_sparse"].map(|entry_point| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&layout),
                module: &module,
                entry_point: Some(entry_point),
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        });

        let max_bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) / 16 * 16;
        let has_own_memory = gpu.adapter.device_type == wgpu::DeviceType::DiscreteGpu;
        let table_bytes = if has_own_memory { MAX_TABLE_BYTES } else { MAX_TABLE_BYTES / 4 };
        Self {
            layout: Layout { lane_count: LANE_COUNT, max_fragment_count, has_dense_join: false },
            tables: create_buffer(&gpu, table_bytes.min(max_bytes), BufferUsages::STORAGE | BufferUsages::COPY_DST),
            matrices: create_buffer(&gpu, MAX_MATRIX_BYTES.min(max_bytes), BufferUsages::STORAGE),
            bind_group_layout,
            fill_matrix,
            join_sparse,
            gpu,
        }
    }

    /// The words that the tables may take together.
    pub fn get_table_capacity(&self) -> usize {
        self.tables.size() as usize / 4
    }

    /// Stores `words` from the index `start` on. Tasks that were submitted before still read the old words.
    pub fn write_tables(&self, start: usize, words: &[u32]) {
        self.gpu.queue.write_buffer(&self.tables, 4 * start as u64, cast_slice(words));
    }

    /// Starts `tasks`, of which there must be between 1 and 65,535.
    pub fn submit(&self, tasks: &[Task]) -> Submission {
        let sum_counts: Vec<usize> = tasks.iter().map(|task| task.size.large_block_count).collect();
        let sum_bytes = (SUM_BYTES * sum_counts.iter().sum::<usize>()) as u64;
        let sums = create_buffer(&self.gpu, sum_bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        let (mut remaining, mut first_sum) = (tasks, 0);
        while !remaining.is_empty() {
            // A dispatch takes as many tasks as the buffer has capacity for their matrices.
            let (mut words, mut matrix, mut task_count) = (Vec::new(), 0, 0);
            for Task { support_fields, probe_fields, weights, size } in remaining {
                if task_count > 0 && 4 * (matrix + size.matrix_length) as u64 > self.matrices.size() {
                    break;
                }
                let weights = weights.iter().rev().fold(0, |bytes, weight| bytes << 8 | weight);
                words.extend(support_fields.iter().chain(*probe_fields));
                words.extend([weights, matrix as u32, first_sum as u32]);
                matrix += size.matrix_length;
                first_sum += size.large_block_count;
                task_count += 1;
            }
            let (batch, rest) = remaining.split_at(task_count);
            pass.set_bind_group(0, &self.bind_buffers(&words, &sums), &[]);
            let mut dispatch = |pipeline, count_workgroups: fn(&Task) -> usize| {
                pass.set_pipeline(pipeline);
                pass.dispatch_workgroups(
                    batch.iter().map(count_workgroups).max().unwrap_or(0) as u32,
                    task_count as u32,
                    1,
                );
            };
            dispatch(&self.fill_matrix, |task| task.size.group_count);
            dispatch(&self.join_sparse, |task| task.size.large_block_count);
            remaining = rest;
        }
        drop(pass);

        let readback = create_buffer(&self.gpu, sum_bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        encoder.copy_buffer_to_buffer(&sums, 0, &readback, 0, sum_bytes);
        let (sender, mapped) = mpsc::channel();
        encoder.map_buffer_on_submit(&readback, wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        Submission { index: self.gpu.queue.submit([encoder.finish()]), sums: readback, sum_counts, mapped }
    }

    fn bind_buffers(&self, task_words: &[u32], sums: &wgpu::Buffer) -> wgpu::BindGroup {
        let (device, contents) = (&self.gpu.device, cast_slice(task_words));
        let tasks = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage: BufferUsages::STORAGE,
        });
        let buffers = [&self.tables, &self.tables, &tasks, &self.matrices, sums];
        let entries: Vec<_> = (0..)
            .zip(buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.bind_group_layout,
            entries: &entries,
        })
    }

    /// Waits for the count of each task.
    pub fn read_counts(&self, submission: Submission) -> Result<Vec<u128>, GpuError> {
        let Submission { index, sums, sum_counts, mapped } = submission;
        self.check_failure()?;
        let index = index.ok_or_else(|| convert_error("it refused a submission"))?;
        self.gpu
            .device
            .poll(wgpu::PollType::Wait { submission_index: Some(index), timeout: None })
            .map_err(convert_error)?;
        self.check_failure()?;
        mapped.recv().map_err(convert_error)?.map_err(convert_error)?;
        let bytes = sums.get_mapped_range(..).map_err(convert_error)?;
        let combine =
            |sum: &[u32; 4]| sum.iter().rev().fold(0, |total, &component| (total << 16) + u128::from(component));
        let mut block_sums = cast_slice(&bytes).iter().map(combine);
        let counts = sum_counts.iter().map(|&sum_count| block_sums.by_ref().take(sum_count).sum()).collect();
        self.check_failure().map(|()| counts)
    }

    fn check_failure(&self) -> Result<(), GpuError> {
        self.gpu.get_failure().cloned().map_or(Ok(()), Err)
    }
}

pub(super) fn convert_error(error: impl ToString) -> GpuError {
    GpuError::Failed(error.to_string())
}

/// Runs `operation`, in which `wgpu` panics if it finds the device lost.
pub(super) fn catch_device_loss<T>(operation: impl FnOnce() -> Result<T, GpuError>) -> Result<T, GpuError> {
    catch_unwind(AssertUnwindSafe(operation)).unwrap_or_else(|payload| {
        Err(convert_error(payload.downcast_ref::<String>().map_or("the device was lost", String::as_str)))
    })
}
