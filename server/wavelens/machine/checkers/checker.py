"""What the checkers have in common."""

from wavelens.machine.checkers.faults import Site, Storage
from wavelens.machine.listener import Listener
from wavelens.machine.memory.regions import Region
from wavelens.machine.work_group import WorkGroup


class Checker(Listener):
    group: WorkGroup

    def group_started(self, group: WorkGroup) -> None:
        self.group = group

    @property
    def site(self) -> Site:
        """Of the instruction that is being run."""
        return Site(self.group.instruction, self.group.callers)


def storage_of(region: Region) -> Storage:
    return Storage(region.name, region.space, region.size, region.type, region.is_allocated)
