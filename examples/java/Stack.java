// A class with no main. It is safe under any sequence of its public methods.
public class Stack {
    private Node top;

    public void push(int value) {
        Node cell = new Node();
        cell.value = value;
        cell.next = top;
        top = cell;
    }

    public int pop() {
        if (top == null) throw new IllegalStateException("empty");
        int value = top.value;
        top = top.next;
        return value;
    }

    public void reverse() {
        Node old = top;
        top = Lists.reverse(top);
        assert old == null || old.next == null;
    }
}
