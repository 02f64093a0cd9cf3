package io.millrace.runtime.slot;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Decides which worker owns which slot. A pure function of what the members say. */
final class SlotDealer {
    /**
     * A worker as it joins.
     *
     * @param name orders the members, so that neighbouring slots go to different workers
     * @param generation of its last assignment
     */
    record Member(String name, int generation, Set<Integer> owned) {}

    /** {@code complete} is false while a slot is with nobody, on its way to a new owner in the next round. */
    record Deal(Map<String, List<Integer>> slots, boolean complete) {}

    private SlotDealer() {}

    /** Shares slots evenly, and moves as few as that allows. */
    static Deal deal(int slotCount, List<Member> joined) {
        List<Member> members =
                joined.stream().sorted(Comparator.comparing(Member::name)).toList();
        int[] owners = currentOwners(slotCount, members);
        int[] room = quotas(owners, members.size());
        int[] targets = new int[slotCount];
        Arrays.fill(targets, -1);
        // An owner over its quota keeps the slots that round-robin would give it, which are spread out.
        place(targets, room, slot -> owners[slot] == slot % room.length ? owners[slot] : -1);
        place(targets, room, slot -> owners[slot]);
        place(targets, room, slot -> slot % room.length);
        place(targets, room, slot -> roomiest(room));

        Map<String, List<Integer>> slots = new HashMap<>();
        members.forEach(member -> slots.put(member.name(), new ArrayList<>()));
        boolean complete = true;
        for (int slot = 0; slot < slotCount; slot++) {
            Member target = members.get(targets[slot]);
            int number = slot;
            if (target.owned().contains(slot)
                    ? owners[slot] == targets[slot]
                    : members.stream().noneMatch(member -> member.owned().contains(number))) {
                requireNonNull(slots.get(target.name())).add(slot);
            } else {
                complete = false;
            }
        }
        return new Deal(slots, complete);
    }

    /** Of two claimants the higher generation wins; on a tie, neither does. -1 where nobody owns the slot. */
    private static int[] currentOwners(int slotCount, List<Member> members) {
        int[] owners = new int[slotCount];
        for (int slot = 0; slot < slotCount; slot++) {
            owners[slot] = -1;
            long newest = Long.MIN_VALUE;
            for (int member = 0; member < members.size(); member++) {
                int generation = members.get(member).generation();
                if (members.get(member).owned().contains(slot) && generation >= newest) {
                    owners[slot] = generation == newest ? -1 : member;
                    newest = generation;
                }
            }
        }
        return owners;
    }

    /** Those who own the most get the slots that do not divide evenly. */
    private static int[] quotas(int[] owners, int memberCount) {
        int[] quotas = new int[memberCount];
        Arrays.fill(quotas, owners.length / memberCount);
        IntStream.range(0, memberCount)
                .boxed()
                .sorted(Comparator.comparingLong(member ->
                        -Arrays.stream(owners).filter(owner -> owner == member).count()))
                .limit(owners.length % memberCount)
                .forEach(member -> quotas[member]++);
        return quotas;
    }

    private static void place(int[] targets, int[] room, IntUnaryOperator choice) {
        for (int slot = 0; slot < targets.length; slot++) {
            int member = targets[slot] < 0 ? choice.applyAsInt(slot) : -1;
            if (member >= 0 && room[member] > 0) {
                targets[slot] = member;
                room[member]--;
            }
        }
    }

    private static int roomiest(int[] room) {
        int best = 0;
        for (int member = 1; member < room.length; member++) {
            best = room[member] > room[best] ? member : best;
        }
        return best;
    }
}
