//! How much memory this process may use.

use std::path::Path;

/// The least of the machine's memory and the limits of this process's control groups.
pub(super) fn memory_bytes() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    // Some systems do not say.
    let machine = Some(system.total_memory()).filter(|&bytes| bytes > 0).unwrap_or(4 << 30);
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    cgroup_limit(&groups, Path::new("/sys/fs/cgroup")).map_or(machine, |limit| limit.min(machine))
}

/// `groups` has lines such as `0::/system.slice/a.service`. A group is bound by all those above it, and
/// a container sees its own as the root. `sysinfo` reads only the root.
fn cgroup_limit(groups: &str, mount: &Path) -> Option<u64> {
    let limit_of = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, file) = match controllers {
            "" => (mount.to_owned(), "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (mount.join("memory"), "memory.limit_in_bytes")
            }
            _ => return None,
        };
        let read = |group: &Path| {
            std::fs::read_to_string(root.join(group).join(file)).ok()?.trim().parse().ok()
        };
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(read).min()
    };
    groups.lines().filter_map(limit_of).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_group_from_ours_up_to_the_root_counts() {
        let mount = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("a.slice/memory.max", "3000\n"),
            ("a.slice/b.service/memory.max", "max\n"),
            ("a.slice/c.service/memory.max", "2000\n"),
            ("memory/memory.limit_in_bytes", "5000\n"),
        ] {
            let path = mount.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, limit).unwrap();
        }
        for (groups, limit) in [
            ("0::/a.slice/b.service\n", Some(3000)),
            ("0::/a.slice/c.service\n", Some(2000)),
            ("5:cpu:/a.slice\n4:memory:/docker/unseen\n0::/\n", Some(5000)),
            ("0::/\n", None),
        ] {
            assert_eq!(cgroup_limit(groups, mount.path()), limit, "{groups}");
        }
    }
}
