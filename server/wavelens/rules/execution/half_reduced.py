from collections.abc import Iterator

from wavelens.analysis.run_subjects import Subject
from wavelens.machine.checkers.faults import UnreadHalfWave, UnreadPartials
from wavelens.rules.execution.support.report import Report
from wavelens.rules.execution.support.run_rule import Evidence, run_check
from wavelens.rules.rule import Finding, Severity


@run_check(Severity.INFO, needs=Subject.LDS | Subject.SHUFFLES)
def half_reduced(evidence: Evidence) -> Iterator[Finding]:
    """A reduction leaves out half of its data, as one written for the other wave size does.

    Shuffles by 16, 8, 4, 2 and 1 cover a CUDA warp, but only half a wave of 64. And code that expects waves
    of 64 reads only half of the partial results that waves of 32 leave in LDS. Either may be meant, so this
    is no warning. wavelens finds it by [running the kernel](wrong-results.md).

    GPUs: all.

    Not when: the other half is shuffled, read or stored too.

    Example:
        ; wavelens: mcpu=gfx1100 workgroup-size=128
        @partial = addrspace(3) global [4 x i32] poison
        define amdgpu_kernel void @total(ptr addrspace(1) %out) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %lane = and i32 %id, 31
          %leads = icmp eq i32 %lane, 0
          br i1 %leads, label %publish, label %add
        publish:
          %wave = lshr i32 %id, 5
          %slot = getelementptr i32, ptr addrspace(3) @partial, i32 %wave
          store i32 %id, ptr addrspace(3) %slot
          br label %add
        add:
          fence syncscope("workgroup") release
          call void @llvm.amdgcn.s.barrier()
          fence syncscope("workgroup") acquire
          %two = load <2 x i32>, ptr addrspace(3) @partial
          store <2 x i32> %two, ptr addrspace(1) %out
          ret void
        }
    """
    for partials, sighting in evidence.certain(UnreadPartials):
        report, site, waves = Report(evidence, sighting), partials.site, partials.waves
        array, launch = report.array(partials.storage, site), report.launch
        message = (
            f"each of {launch.wave_count} waves stores one value in {array}{report.at(site)}, and those of "
            f"waves {waves[0]}-{waves[-1]} are never read; if they should be, the code assumes larger waves "
            f"than these of {launch.wave_size}"
        )
        yield report.finding(site, message)
    for half, sighting in evidence.certain(UnreadHalfWave):
        report = Report(evidence, sighting)
        message = (
            f"what is stored{report.at(half.site) or ' here'} was shuffled together from lanes 0-31, and "
            "lanes 32-63 store nothing; if it should cover the wave of 64, start the shuffles at 32, not 16"
        )
        yield report.finding(half.site, message)
