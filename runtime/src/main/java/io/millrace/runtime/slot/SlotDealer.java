package io.millrace.runtime.slot;

import static io.millrace.runtime.slot.SlotMap.NOBODY;
import static java.util.Objects.requireNonNull;

import io.millrace.runtime.slot.SlotMap.Node;
import io.millrace.runtime.slot.SlotMap.Place;
import io.millrace.runtime.slot.SlotMap.State;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Decides where each slot lives. A pure function of what the members say and of the cluster's stages.
 *
 * <p>First each slot gets an heir, so that nodes have even shares. The heir becomes the owner once its copy is warm;
 * until then the slot stays with the freshest copy. A node that cannot run a slot is passed over while another can.
 * Last, each node's slots are shared among its workers.
 */
final class SlotDealer {
    /** A worker as it joins, with the slots that it believes it owns. */
    record Member(String name, Application says, Set<Integer> owned) {}

    /** {@code slots} has what each member owns from now on, by name. */
    record Deal(SlotMap map, Map<String, List<Integer>> slots) {}

    private final int slotCount;
    private final List<Spread.Span> stages;
    private final List<Member> members;
    /** The members of each node, in the order of {@link #nodes}. */
    private final List<List<Member>> crews;

    private final List<Node> nodes;
    private final SlotMap last;

    private SlotDealer(int slotCount, List<Member> members, List<Spread.Span> stages) {
        this.slotCount = slotCount;
        this.stages = stages;
        this.members = members;
        this.crews = List.copyOf(members.stream()
                .sorted(Comparator.comparingInt(member -> member.says().worker()))
                .collect(Collectors.groupingBy(member -> member.says().node().id(), TreeMap::new, Collectors.toList()))
                .values());
        this.nodes = crews.stream().map(SlotDealer::describe).toList();
        this.last = Collections.max(
                        members, Comparator.comparingInt(member -> member.says().generation()))
                .says()
                .last();
    }

    static Deal deal(int slotCount, List<Member> members, List<Spread.Span> stages) {
        return new SlotDealer(slotCount, members, stages).deal();
    }

    /** Whether a new deal would leave every slot with its heir. */
    static boolean isEven(SlotMap map, List<Spread.Span> stages) {
        int[] heirs = map.places().stream().mapToInt(Place::heir).toArray();
        int[] better = heirs.clone();
        Spread.even(better, capacities(map.nodes()), stages, (node, slot) -> false);
        return Arrays.equals(heirs, better);
    }

    /** Workers join at different moments, and an endpoint or a state only ever advances. */
    private static Node describe(List<Member> crew) {
        List<Node> views = crew.stream().map(member -> member.says().node()).toList();
        return new Node(
                views.get(0).id(),
                Collections.max(views.stream().map(Node::endpoint).toList()),
                Collections.max(views.stream().map(Node::state).toList()),
                crew.stream().map(member -> member.says().worker()).toList());
    }

    private static int[] capacities(List<Node> nodes) {
        return nodes.stream()
                .mapToInt(node -> node.state() == State.ACTIVE ? node.workers().size() : 0)
                .toArray();
    }

    private Deal deal() {
        int[] heirs = bySlot(this::heirSoFar);
        Spread.even(
                heirs,
                capacities(nodes),
                stages,
                (node, slot) -> copy(node, slot).stored());
        int[] owners = bySlot(slot -> owner(slot, heirs[slot]));
        List<int[]> hands = IntStream.range(0, nodes.size())
                .mapToObj(node -> shareAmongWorkers(node, owners))
                .toList();
        Map<String, List<Integer>> slots = new HashMap<>();
        members.forEach(member -> slots.put(member.name(), new ArrayList<>()));
        List<Place> places = new ArrayList<>();
        int[] standing = new int[nodes.size()];
        boolean complete = slotCount > 0;
        for (int slot = 0; slot < slotCount; slot++) {
            if (owners[slot] == NOBODY) {
                places.add(Place.NOWHERE);
                continue;
            }
            Member taker = crews.get(owners[slot]).get(hands.get(owners[slot])[slot]);
            places.add(
                    new Place(owners[slot], taker.says().worker(), heirs[slot], standbys(slot, heirs[slot], standing)));
            if (isFreeFor(taker, slot)) {
                requireNonNull(slots.get(taker.name())).add(slot);
            } else {
                complete = false;
            }
        }
        return new Deal(new SlotMap(nodes, List.copyOf(places), complete), slots);
    }

    private int[] bySlot(IntUnaryOperator value) {
        return IntStream.range(0, slotCount).map(value).toArray();
    }

    private int heirSoFar(int slot) {
        return Stream.of(last.heir(slot).stream(), last.owner(slot).stream(), last.followers(slot).stream())
                .flatMap(candidates -> candidates)
                .flatMapToInt(former -> nodesThat(State.ACTIVE).filter(node -> is(node, former)))
                .findFirst()
                .orElse(Spread.UNPLACED);
    }

    private int owner(int slot, int heir) {
        List<Integer> present = IntStream.concat(nodesThat(State.ACTIVE), nodesThat(State.LEAVING))
                .boxed()
                .toList();
        List<Integer> fit = present.stream()
                .filter(node -> !crews.get(node).get(0).says().unfit().contains(slot))
                .toList();
        List<Integer> candidates = fit.isEmpty() ? present : fit;
        int freshest = candidates.stream()
                .min(Comparator.comparingLong(node -> ownedBefore(node, slot) ? lag(node, slot) - 1 : lag(node, slot)))
                .orElse(NOBODY);
        return candidates.contains(heir) && lag(heir, slot) <= lag(freshest, slot) + SlotCopy.WARM_LAG
                ? heir
                : freshest;
    }

    /** An owner that has just been restarted cannot tell its lag yet, but most likely has the best copy. */
    private long lag(int node, int slot) {
        long lag = copy(node, slot).lag();
        boolean running =
                crews.get(node).stream().anyMatch(member -> member.owned().contains(slot));
        return ownedBefore(node, slot) && (running || lag == SlotCopy.UNKNOWN) ? 0 : lag;
    }

    private boolean ownedBefore(int node, int slot) {
        return last.owner(slot).filter(owner -> is(node, owner)).isPresent();
    }

    /** Each slot's worker, as a position in the node's crew. Workers share the node's state, so moves cost little. */
    private int[] shareAmongWorkers(int node, int[] owners) {
        List<Integer> workers = nodes.get(node).workers();
        int[] hands = bySlot(slot -> owners[slot] != node
                ? Spread.ELSEWHERE
                : ownedBefore(node, slot) ? workers.indexOf(last.place(slot).worker()) : Spread.UNPLACED);
        Spread.even(hands, workers.stream().mapToInt(worker -> 1).toArray(), stages, (worker, slot) -> false);
        return hands;
    }

    /** Prefers the nodes that have a copy, up to an even share. {@code standing} counts what each has been given. */
    private List<Integer> standbys(int slot, int heir, int[] standing) {
        int wanted = members.stream()
                .mapToInt(member -> member.says().standbys())
                .max()
                .orElse(0);
        long share =
                (long) slotCount * wanted / Math.max(1, nodesThat(State.ACTIVE).count()) + 1;
        List<Integer> chosen = nodesThat(State.ACTIVE)
                .filter(node -> node != heir)
                .boxed()
                .sorted(Comparator.<Integer, Boolean>comparing(node -> standing[node] >= share)
                        .thenComparing(node -> !copy(node, slot).stored())
                        .thenComparing(node -> last.followers(slot).stream().noneMatch(former -> is(node, former)))
                        .thenComparing(node -> standing[node]))
                .limit(wanted)
                .toList();
        chosen.forEach(node -> standing[node]++);
        return chosen;
    }

    /** A slot must pass through nobody's hands. Of two that claim it, the higher generation wins; on a tie, neither. */
    private boolean isFreeFor(Member taker, int slot) {
        return members.stream()
                .filter(rival ->
                        !rival.name().equals(taker.name()) && rival.owned().contains(slot))
                .allMatch(rival -> taker.owned().contains(slot)
                        && rival.says().generation() < taker.says().generation());
    }

    private SlotCopy copy(int node, int slot) {
        return crews.get(node).get(0).says().copy(slot);
    }

    private boolean is(int node, Node other) {
        return nodes.get(node).id().equals(other.id());
    }

    private IntStream nodesThat(State state) {
        return IntStream.range(0, nodes.size()).filter(node -> nodes.get(node).state() == state);
    }
}
