//! The limits that Linux sets a process: those of its control groups, and `ulimit -v` and `-d`.

use std::fs::read_to_string;
use std::path::Path;

/// A limit in bytes, and how much of it is taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Limit {
    pub size: u64,
    pub used: u64,
}

/// Every limit in force. Other systems have none of these files.
pub(super) fn all() -> Vec<Limit> {
    read(&|path| read_to_string(path).ok())
}

type Files<'a> = &'a dyn Fn(&Path) -> Option<String>;

fn read(files: Files<'_>) -> Vec<Limit> {
    let own = |name: &str| files(&Path::new("/proc/self").join(name)).unwrap_or_default();
    let mut limits = Vec::new();
    let sizes = own("limits");
    for (limit, usage) in [("Max address space", "VmSize:"), ("Max data size", "VmData:")] {
        let used = || 1024 * number(&own("status"), usage).unwrap_or(0);
        limits.extend(number(&sizes, limit).map(|size| Limit { size, used: used() }));
    }
    for line in own("cgroup").lines() {
        // Only anonymous pages count as used, since file pages can be reclaimed.
        let (root, limit, usage, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("/sys/fs/cgroup", "memory.max", "anon ", group),
            [_, "memory", group] => {
                ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss ", group)
            }
            _ => continue,
        };
        // A batch job's limit is on a group above it, and a container sees its own as the root.
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            let entry = |name, key| number(&files(&Path::new(root).join(group).join(name))?, key);
            let used = || entry("memory.stat", usage).unwrap_or(0);
            let size = entry(limit, "").filter(|&size| size < 1 << 62);
            limits.extend(size.map(|size| Limit { size, used: used() }));
        }
    }
    limits
}

/// The number after `key` at the start of a line; `None` for a word such as "unlimited".
fn number(text: &str, key: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_come_from_the_process_and_from_every_group_above_it() {
        let files = [
            (
                "/proc/self/limits",
                "Max data size  unlimited  unlimited\nMax address space  9000  1",
            ),
            ("/proc/self/status", "VmPeak:\t 7 kB\nVmSize:\t 2 kB\nVmData:\t 1 kB"),
            ("/proc/self/cgroup", "5:cpu:/job\n4:memory:/unseen\n0::/job/step"),
            ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "700\n"),
            ("/sys/fs/cgroup/memory/memory.stat", "total_rss_huge 1\ntotal_rss 30"),
            ("/sys/fs/cgroup/job/step/memory.max", "max\n"),
            ("/sys/fs/cgroup/job/memory.max", "500\n"),
            ("/sys/fs/cgroup/job/memory.stat", "anon 20\nfile 400"),
        ];
        let found = read(&|path| Some(files.iter().find(|f| path == Path::new(f.0))?.1.into()));
        let wanted = [(9000, 2048), (700, 30), (500, 20)].map(|(size, used)| Limit { size, used });
        assert_eq!(found, wanted);
        assert_eq!(read(&|_| None), []);
    }
}
