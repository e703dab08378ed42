// The same queue, which keeps its old tail when it runs empty. Unsafe.
import org.sosy_lab.sv_benchmarks.Verifier;

public class QueueSlip {
    public static void main(String[] args) {
        Node head = null, tail = null;
        while (Verifier.nondetBoolean()) {
            if (Verifier.nondetBoolean()) {
                Node cell = new Node();
                if (tail == null) head = cell; else tail.next = cell;
                tail = cell;
            } else if (head == tail) {
                head = null;
            } else {
                head = head.next;
            }
        }
        assert (head == null) == (tail == null);
    }
}
