package dev.berth.engine.launch;

import dev.berth.cluster.DeviceGroup;
import java.util.regex.Pattern;

/** Whose runtime reads a GPU group's variable. */
enum GpuVendor {
    NVIDIA("CUDA_VISIBLE_DEVICES"),
    AMD("ROCR_VISIBLE_DEVICES");

    /** "MI" takes a number, as in mi250x, so that a MIG profile is not mistaken for one. */
    private static final Pattern AMD_TYPE =
            Pattern.compile("(?<![a-z])(amd|radeon|instinct|mi[-_ ]?[0-9]|gfx[0-9])", Pattern.CASE_INSENSITIVE);

    final String variable;

    GpuVendor(String variable) {
        this.variable = variable;
    }

    /** By what the group states, else by its device files, else by its type. */
    static GpuVendor of(DeviceGroup group) {
        if (group.vendor() != null) {
            return group.vendor().equals("amd") ? AMD : NVIDIA;
        }
        if (!group.files().isEmpty()) {
            boolean amdFile = false;
            for (String file : group.files().get(0)) {
                if (file.startsWith("/dev/nvidia")) {
                    return NVIDIA;
                }
                amdFile |= file.startsWith("/dev/dri/") || file.equals("/dev/kfd");
            }
            if (amdFile) {
                return AMD;
            }
        }
        return group.type() != null && AMD_TYPE.matcher(group.type()).find() ? AMD : NVIDIA;
    }
}
