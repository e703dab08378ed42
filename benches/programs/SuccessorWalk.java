// Walks a search tree in order by its parent pointers and checks that each node is met exactly once.
import org.sosy_lab.sv_benchmarks.Verifier;

public class SuccessorWalk {
    static class Node {
        final int key;
        final Node parent;
        Node left;
        Node right;
        boolean met;

        Node(int key, Node parent) {
            this.key = key;
            this.parent = parent;
        }

        void add(int value) {
            if (value < key) {
                if (left == null) left = new Node(value, this);
                else left.add(value);
            } else {
                if (right == null) right = new Node(value, this);
                else right.add(value);
            }
        }

        Node leftmost() {
            return left == null ? this : left.leftmost();
        }

        Node successor() {
            if (right != null) return right.leftmost();
            Node n = this;
            while (n.parent != null && n.parent.right == n) {
                n = n.parent;
            }
            return n.parent;
        }
    }

    public static void main(String[] args) {
        Node root = new Node(Verifier.nondetInt(), null);
        while (Verifier.nondetBoolean()) {
            root.add(Verifier.nondetInt());
        }
        for (Node n = root.leftmost(); n != null; n = n.successor()) {
            assert !n.met;
            n.met = true;
        }
        for (Node n = root; n != null; n = Verifier.nondetBoolean() ? n.left : n.right) {
            assert n.met;
        }
    }
}
