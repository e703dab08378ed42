// Splits and frees blocks in a doubly linked arena, joining free neighbours, and checks that no two free blocks touch.
import org.sosy_lab.sv_benchmarks.Verifier;

public class CoalescingBlocks {
    enum State { FREE, USED }

    static class Block {
        State state = State.FREE;
        Block prev;
        Block next;

        void allocate(boolean split) {
            state = State.USED;
            if (!split) return;
            Block rest = new Block();
            rest.prev = this;
            rest.next = next;
            if (next != null) next.prev = rest;
            next = rest;
        }

        void release() {
            state = State.FREE;
            if (next != null && next.state == State.FREE) swallowNext();
            if (prev != null && prev.state == State.FREE) prev.swallowNext();
        }

        private void swallowNext() {
            next = next.next;
            if (next != null) next.prev = this;
        }
    }

    public static void main(String[] args) {
        Block arena = new Block();
        while (Verifier.nondetBoolean()) {
            Block block = arena;
            while (block.next != null && Verifier.nondetBoolean()) {
                block = block.next;
            }
            if (block.state == State.FREE) block.allocate(Verifier.nondetBoolean());
            else block.release();
        }
        for (Block b = arena; b.next != null; b = b.next) {
            assert b.next.prev == b;
            assert b.state == State.USED || b.next.state == State.USED;
        }
    }
}
