// Loads crates on a circular belt whose slots and crates point at each other, unloads some to a pile, and checks both.
import org.sosy_lab.sv_benchmarks.Verifier;

public class ConveyorCrates {
    static class Slot {
        Slot next = this;
        Crate crate;
    }

    static class Crate {
        Slot slot;
        Crate beneath;
    }

    private Slot dock = new Slot();
    private Crate pile;

    void extend() {
        Slot slot = new Slot();
        slot.next = dock.next;
        dock.next = slot;
    }

    void load() {
        Crate crate = (pile == null) ? new Crate() : pile;
        assert crate.slot == null;
        pile = crate.beneath;
        crate.beneath = null;
        crate.slot = dock;
        dock.crate = crate;
    }

    void unload(Crate crate) {
        crate.slot.crate = null;
        crate.slot = null;
        crate.beneath = pile;
        pile = crate;
    }

    public static void main(String[] args) {
        ConveyorCrates belt = new ConveyorCrates();
        while (Verifier.nondetBoolean()) {
            if (Verifier.nondetBoolean()) belt.dock = belt.dock.next;
            else if (Verifier.nondetBoolean()) belt.extend();
            else if (belt.dock.crate == null) belt.load();
            else belt.unload(belt.dock.crate);
        }
        Slot s = belt.dock;
        do {
            assert s.crate == null || (s.crate.slot == s && s.crate.beneath == null);
            s = s.next;
        } while (s != belt.dock);
        for (Crate c = belt.pile; c != null; c = c.beneath) {
            assert c.slot == null;
        }
    }
}
