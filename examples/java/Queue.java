// A queue with a tail pointer, under any sequence of calls. Safe, with list-right.hrg.
import org.sosy_lab.sv_benchmarks.Verifier;

public class Queue {
    public static void main(String[] args) {
        Node head = null, tail = null;
        while (Verifier.nondetBoolean()) {
            if (Verifier.nondetBoolean()) {
                Node cell = new Node();
                if (tail == null) head = cell; else tail.next = cell;
                tail = cell;
            } else if (head == tail) {
                head = tail = null;
            } else {
                head = head.next;
            }
        }
        assert (head == null) == (tail == null);
    }
}
