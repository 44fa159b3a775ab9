use std::sync::{Arc, OnceLock};

/// The least memory that a workgroup must have, which is what Metal and DirectX 12 guarantee.
const MIN_WORKGROUP_BYTES: u32 = 32 << 10;

/// Why a GPU could not be opened, or why it stopped a count.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// The system has no adapter with a driver for Vulkan, Metal or DirectX 12.
    #[error("no GPU was found: it needs a driver for Vulkan, Metal or DirectX 12")]
    NotFound,
    /// The adapter lacks something that a count needs.
    #[error("the GPU {name} cannot be used: {cause}")]
    Unsupported {
        /// The name of the adapter.
        name: String,
        /// What it lacks.
        cause: String,
    },
    /// The device was lost, or reported an error such as a lack of memory.
    #[error("the GPU failed: {0}")]
    Failed(String),
    /// The GPU's count of one task differs from the CPU's. Its earlier counts may be wrong too.
    #[error(
        "the GPU counted {gpu_count} for a task where the CPU counts {cpu_count}, so its results cannot be trusted"
    )]
    Mismatch {
        /// What the GPU counted.
        gpu_count: u128,
        /// What the CPU counted.
        cpu_count: u128,
    },
}

/// A GPU that a [`Solver`](crate::Solver::gpu) can count on. Clones share the device.
///
/// After a failure it stays failed: open another to go on.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) adapter: Arc<wgpu::AdapterInfo>,
    failure: Arc<OnceLock<GpuError>>,
}

impl Gpu {
    /// Opens the most powerful adapter of the system.
    pub fn open() -> Result<Self, GpuError> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| GpuError::NotFound)?;
        let refuse = |cause: String| GpuError::Unsupported { name: adapter.get_info().name, cause };

        let required_limits = adapter.limits();
        if let byte_count @ ..MIN_WORKGROUP_BYTES = required_limits.max_compute_workgroup_storage_size {
            return Err(refuse(format!(
                "a workgroup has {byte_count} bytes of memory, and needs {MIN_WORKGROUP_BYTES}"
            )));
        }
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| refuse(error.to_string()))?;

        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            _ = on_error.set(GpuError::Failed(error.to_string()))
        }));
        device.set_device_lost_callback(move |reason, message| {
            _ = on_loss.set(GpuError::Failed(format!("the device was lost ({reason:?}) {message}").trim_end().into()));
        });
        Ok(Self { device, queue, adapter: Arc::new(adapter.get_info()), failure })
    }

    /// The name of the adapter.
    pub fn get_name(&self) -> &str {
        &self.adapter.name
    }

    /// Whether the adapter is emulated on the CPU, which is slower than counting on the CPU directly.
    pub fn is_emulated(&self) -> bool {
        self.adapter.device_type == wgpu::DeviceType::Cpu
    }

    /// What went wrong, after a count has stopped with [`Reason::GpuFailure`](crate::Reason::GpuFailure).
    pub fn get_failure(&self) -> Option<&GpuError> {
        self.failure.get()
    }

    /// Keeps only the first failure, since later ones follow from it.
    pub(crate) fn record_failure(&self, error: GpuError) {
        _ = self.failure.set(error);
    }
}
